"""Branch and bound on a dense tableau, for small models with a good start.

On such models HiGHS spends most of its time setting up and separating cuts, and a bare search is
many times faster. Every bound that prunes a node is recomputed from the model itself, less a
bound on its rounding, so a finished search is a proof however inexact the tableau has become.
"""
