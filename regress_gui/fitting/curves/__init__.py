"""Several curves of one model: each with its own parameters, or with some shared."""
