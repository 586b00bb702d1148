"""What least squares does, for a class to see."""
