"""What a run needs outside transactions: folders, processes and timers."""
