"""An example plugin for tockwork, which keeps readings of free disk space."""
