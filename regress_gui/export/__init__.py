"""A result written as a table, code or a report."""
