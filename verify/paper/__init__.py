"""The constructions and thresholds of Hajek, Wu and Xu's paper. Numbers such as (3) refer to it."""
