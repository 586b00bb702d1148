"""Dialogs, and the import panel."""
