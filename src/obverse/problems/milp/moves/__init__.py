"""Small alternatives to a big plan, found from the matrix alone."""
