"""Decisions of which only some values are known."""
