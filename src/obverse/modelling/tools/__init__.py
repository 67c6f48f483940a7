"""One module for each modelling tool, imported when used."""
