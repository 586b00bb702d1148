"""Many curves of one model, fitted as one array problem."""
