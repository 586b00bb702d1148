"""What a plot shows and its styles, for the window and for paper."""
