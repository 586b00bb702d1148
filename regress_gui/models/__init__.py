"""What is fitted: bases, equations and their parameters."""
