"""One module for each family of formats. Each parses to a ``Table`` or to ``Arcs``, and applies no input rule."""
