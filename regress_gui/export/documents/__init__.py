"""Results set in type: HTML, LaTeX and Markdown."""
