"""What one cell can be: a number, a time, a unit or a label."""
