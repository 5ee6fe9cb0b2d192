"""The checker's arithmetic: exact sums, intervals, rounding bounds and positive definiteness."""
