"""The table, its readers and the formula language."""
