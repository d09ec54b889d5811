"""Noticing that the store has gone back to an earlier state, and making it safe to go on from there."""
