"""The window's panels. Each shows the session's state and sends it edits, and knows no other."""
