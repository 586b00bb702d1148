"""Further results of a fit, each a small table. They use only what every result has."""
