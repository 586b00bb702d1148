"""The Data panel and its table."""
