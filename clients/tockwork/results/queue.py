"""The results of queue.*.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from typing import TypedDict


class Queue(TypedDict):
    name: str
    limit: int
    rate: float
    running: int
    queued: int


class QueueList(TypedDict):
    items: list[Queue]
    next: str | None


class QueuePut(Queue):
    changed: bool
    created: bool
