"""Limits on how many jobs run at once."""
