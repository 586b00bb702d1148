"""Questions put to a result, each answered by a small table."""
