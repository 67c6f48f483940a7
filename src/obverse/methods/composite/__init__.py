"""Weights for big plans that are good but not optimal, from their small alternatives."""
