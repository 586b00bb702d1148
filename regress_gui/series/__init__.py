"""The points of a fit: which quantities are x and y, which rows are used, and their errors."""
