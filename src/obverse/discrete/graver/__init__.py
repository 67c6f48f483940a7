"""Graver bases, and bounds on their entries."""
