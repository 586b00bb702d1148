"""Fits with shape parameters. Those are searched for; the linear ones are solved for exactly."""
