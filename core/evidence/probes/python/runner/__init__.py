"""Runs probes in the user's own interpreter: Python 3.8 or later, with the standard library only."""
