"""Plots: a canvas that paints scenes, and the gestures on it."""
