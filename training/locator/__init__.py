"""Trains the localizer: one model ranks files, and one the functions of a file."""
