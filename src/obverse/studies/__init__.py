"""Files into observations."""
