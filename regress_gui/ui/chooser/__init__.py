"""The basis chooser."""
