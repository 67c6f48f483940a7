"""Model files: LP and MPS."""
