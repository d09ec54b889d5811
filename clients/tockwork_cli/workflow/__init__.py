"""The verbs of `tockwork workflow`."""
