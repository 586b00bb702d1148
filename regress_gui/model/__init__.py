"""Specification, basis functions, solver and statistics: numpy and no Qt."""
