"""Unit jobs under resource constraints."""
