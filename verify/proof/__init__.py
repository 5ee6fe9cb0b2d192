"""The proof format and the checker: all that a sceptic has to read. docs/proof-format.md specifies both."""
