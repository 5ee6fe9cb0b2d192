"""A second checker in exact arithmetic, written from the proof specification, and high-precision accounts."""
