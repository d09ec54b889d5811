"""Lists of task calls that the Hub runs in order."""
