"""The search for the lowest minimum, and the choice among equal ones."""
