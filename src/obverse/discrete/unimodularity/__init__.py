"""Total unimodularity."""
