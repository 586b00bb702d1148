"""The immutable table: columns, rows and times."""
