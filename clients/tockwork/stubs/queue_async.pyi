"""queue.* as methods.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from tockwork.results.queue import QueueList, QueuePut

class Tasks:
    async def list(self, *, limit: int = ..., cursor: str = ...) -> QueueList:
        """List the queues that have a limit, a rate or unfinished jobs, with their use."""

    async def put(self, *, name: str, limit: int = ..., rate: float = ...) -> QueuePut:
        """Set how many of a queue's jobs may run at once, or start each second. What is left out
        stays as it is. Jobs that already run are left to end."""
