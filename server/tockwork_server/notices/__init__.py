"""Telling people: the inbox, and the notifiers that deliver from it."""
