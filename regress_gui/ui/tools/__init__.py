"""The questions put to a fit, under its result. A closed one is not even imported."""
