"""Side-by-side timings. docs/performance.md gives the figures and how to repeat them."""
