"""Several curves: their list, and their tiles."""
