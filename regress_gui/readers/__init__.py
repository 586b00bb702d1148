"""Files, pasted text and arrays as tables. Their libraries are imported on first use."""
