"""Saved fits and learners."""
