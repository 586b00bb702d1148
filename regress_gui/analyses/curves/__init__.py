"""Questions about several curves: their parameters side by side, and how they differ."""
