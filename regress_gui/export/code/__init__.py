"""A fit as a function that stands alone: in Python, in C or in a spreadsheet."""
