"""Where the table is among the rows of a file, and what its columns hold."""
