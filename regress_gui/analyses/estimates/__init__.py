"""Further quantities, with their errors."""
