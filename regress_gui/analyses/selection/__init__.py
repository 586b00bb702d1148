"""Which model: comparison, cross-validation and resampling."""
