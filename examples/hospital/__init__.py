"""A month's roster for a hospital ward: its MILP in `model`, and a local search in `annealer`."""
