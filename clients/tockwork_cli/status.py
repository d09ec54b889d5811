"""The exit statuses other than 0. A refusal that a command raises gets its own in main.py."""

FAILED = 1
REFUSED = 2
