"""Fast, untrusted numerics. Whatever they find is only a candidate for the checker."""
