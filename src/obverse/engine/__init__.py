"""The study, the pool of rivals, the region, the running of solves, and the verdict."""
