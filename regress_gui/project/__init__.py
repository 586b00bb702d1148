"""A table with its fits, the edits that change it, and the files that hold it."""
