"""notifier.* as methods.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from tockwork.results.notifier import NotifierList

class Tasks:
    async def list(self, *, limit: int = ..., cursor: str = ...) -> NotifierList:
        """List the names of the notifiers (mail, Slack and the like) that `notify` and a notify
        job's `to` may choose. The owner declares them in tockwork.toml."""
