"""Which variables count toward which feature."""
