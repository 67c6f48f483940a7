"""Other libraries' models, read as problems."""
