"""The plot on paper."""
