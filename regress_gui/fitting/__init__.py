"""From points, a model and a method to a result."""
