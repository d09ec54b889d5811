"""Lanes: the queued jobs that wait for the same things, so that the first stands for them all.

A lane is stored as text, which sorts by job type and node, then by falling priority, then by queue.
So a claim can skip all that this node cannot run, and need read only the first few of the rest.
"""

import json
from functools import lru_cache
from typing import NamedTuple

HIGHEST_PRIORITY = 1_000_000


class Lane(NamedTuple):
    command: str
    only_on: str | None
    priority: int
    queue: str
    origin: str | None

    @lru_cache(maxsize=1024)  # noqa: B019  (a lane is a value)
    def encode(self) -> str:
        command, only_on, priority, queue, origin = self
        return _text(command, only_on, f"{HIGHEST_PRIORITY - int(priority):07}", queue, origin)

    @staticmethod
    @lru_cache(maxsize=1024)
    def decode(text: str) -> "Lane":
        command, only_on, rank, queue, origin = json.loads(text)
        return Lane(command, only_on, HIGHEST_PRIORITY - int(rank), queue, origin)

    @property
    def turn(self) -> str:
        """The end of its text. Lanes with the same one share a turn."""
        return _text(self.queue, self.origin)[1:]

    def at_turn(self, turn: str) -> str:
        """The text of the lane of its type, node and priority that has this turn."""
        return self.encode().removesuffix(self.turn) + turn

    @property
    def end_of_kind(self) -> str:
        """A text that sorts just after every lane of its type and node."""
        return _text(self.command, self.only_on).removesuffix("]") + "-"


def _text(*parts: str | None) -> str:
    return json.dumps(parts, ensure_ascii=False)
