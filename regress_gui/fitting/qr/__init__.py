"""The rows of a problem, conditioned and folded into one triangle."""
