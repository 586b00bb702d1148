"""The Result panel."""
