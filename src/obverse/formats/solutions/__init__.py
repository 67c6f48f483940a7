"""Decisions as solvers write them."""
