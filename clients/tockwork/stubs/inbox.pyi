"""inbox.* as methods.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from collections.abc import Sequence

from tockwork.results.inbox import InboxAck, InboxList

class Tasks:
    def ack(self, *, ids: Sequence[int] = ..., all: bool = ...) -> InboxAck:
        """Mark notices as read, for everyone. Give either ids or all. Do so only once a person
        has seen them."""

    def list(self, *, all: bool = ..., limit: int = ..., cursor: str = ...) -> InboxList:
        """List the unread notices, newest first: failures, recoveries, jobs without a worker,
        and reminders. Each says how its delivery to the notifiers stands."""
