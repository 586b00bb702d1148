"""Intervals and p-values that hold as often as they claim. They are computed when wanted."""
