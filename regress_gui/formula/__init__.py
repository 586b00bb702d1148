"""The one formula language: text → syntax → expression over a table's columns."""
