"""Submitting, watching and steering jobs."""
