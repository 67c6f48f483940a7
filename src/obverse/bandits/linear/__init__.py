"""Bandits whose rewards are linear in features."""
