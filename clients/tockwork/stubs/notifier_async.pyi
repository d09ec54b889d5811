"""notifier.* as methods.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from tockwork.results.notifier import NotifierAdd, NotifierList, NotifierRemove, NotifierTest

class Tasks:
    async def add(self, *, name: str, url: str = ...) -> NotifierAdd:
        """Add a notifier to this node's tockwork.toml. Only a person can: never ask for a URL in
        a chat."""

    async def list(self, *, limit: int = ..., cursor: str = ..., all: bool = ...) -> NotifierList:
        """List the names of the notifiers (mail, Slack and the like) that `notify` and a notify
        job's `to` may choose. The owner declares them in tockwork.toml."""

    async def remove(self, *, name: str) -> NotifierRemove:
        """Remove a notifier from this node's tockwork.toml. Only a person can: never a chat, a
        job or a plan."""

    async def test(self, *, name: str) -> NotifierTest:
        """Send a test to one of this node's notifiers. Only a person can: never a chat, a job or
        a plan."""
