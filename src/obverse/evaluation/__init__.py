"""Predicting, verifying and scoring under given weights."""
