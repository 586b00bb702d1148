"""Icons and example data."""
