"""Notices, and the notifiers that deliver them."""
