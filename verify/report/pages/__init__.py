"""One module for each kind of result, with ``describe(result, *, brief) -> Document``, and often ``reproduce``."""
