"""Least squares on that triangle."""
