"""queue.* as methods.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from tockwork.results.queue import QueueList, QueuePut

class Tasks:
    def list(self, *, limit: int = ..., cursor: str = ...) -> QueueList:
        """List the queues that have a limit or unfinished jobs, with their use."""

    def put(self, *, name: str, limit: int) -> QueuePut:
        """Set how many of a queue's jobs may run at once. Jobs that already run are left to end."""
