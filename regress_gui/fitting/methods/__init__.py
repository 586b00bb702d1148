"""The ways to fit. Each is the least-squares solver again, reweighted or on its factor R."""
