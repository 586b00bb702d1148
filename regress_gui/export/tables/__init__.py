"""Results as text, CSV, JSON and workbooks."""
