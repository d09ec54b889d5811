"""How history ends."""
