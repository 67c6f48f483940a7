"""M-convex sets and M-concave functions."""
