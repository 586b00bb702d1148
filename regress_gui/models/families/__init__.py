"""The families of basis functions. A new one is a file here and a line in the catalogue."""
