"""Submodular functions and cooperative games."""
