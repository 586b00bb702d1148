"""What is wrong with a fit."""
