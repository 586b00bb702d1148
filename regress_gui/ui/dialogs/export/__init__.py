"""Exports that have settings and a preview."""
