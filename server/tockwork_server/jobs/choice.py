"""Which queued jobs start next.

A higher priority goes first. At equal priority, queues take turns, and so do the schedules,
workflows and callers that feed one queue, so no backlog starves the others. Then the oldest goes first.
"""

import heapq
import itertools
from collections import Counter
from collections.abc import Iterator, Mapping

from tockwork_server.jobs import queries
from tockwork_server.jobs.model import Lane
from tockwork_server.jobs.queries import Head
from tockwork_server.jobs.types import JobType
from tockwork_server.store.transaction import Reader

MOST_AT_ONCE = 500


class Chooser:
    def __init__(self, node: str, floor: int) -> None:
        self._node = node
        self._floor = floor  # jobs up to this id are not this node's business
        self._turns: dict[tuple[str, str | None], int] = {}
        self._counter = itertools.count(1)

    def choose(self, db: Reader, types: Mapping[str, JobType], slots: int) -> dict[int, JobType]:
        heads = [
            head
            for head in queries.heads(db, self._floor)
            if head.lane.command in types and head.lane.only_on in (None, self._node)
        ]
        if not heads:
            return {}
        room = _Room(db, self._node, slots, self._floor)
        self._turns = {_group(head.lane): self._turn(head.lane) for head in heads}
        lanes = [self._jobs_of(db, head, room, types[head.lane.command]) for head in heads]
        waiting = [
            (-head.priority, self._turn(head.lane), head.id, n) for n, head in enumerate(heads)
        ]
        heapq.heapify(waiting)
        chosen: dict[int, JobType] = {}
        while waiting and len(chosen) < MOST_AT_ONCE:
            rank, turn, id, n = heapq.heappop(waiting)
            lane = heads[n].lane
            job_type = types[lane.command]
            if room.left(lane, job_type) <= 0:
                continue
            if turn != self._turn(lane):
                heapq.heappush(waiting, (rank, self._turn(lane), id, n))
                continue
            chosen[id] = job_type
            room.take(lane, job_type)
            self._turns[_group(lane)] = next(self._counter)
            if following := next(lanes[n], None):
                heapq.heappush(waiting, (-following[1], self._turn(lane), following[0], n))
        return chosen

    def _turn(self, lane: Lane) -> int:
        return self._turns.get(_group(lane), 0)

    def _jobs_of(
        self, db: Reader, head: Head, room: "_Room", job_type: JobType
    ) -> Iterator[tuple[int, int]]:
        """The jobs behind a head. They are read only once the head is taken."""
        if (left := room.left(head.lane, job_type)) > 0:
            yield from queries.front(db, head.lane, left + 1, self._floor)[1:]


class _Room:
    """How many more jobs fit, on this node and in each queue."""

    def __init__(self, db: Reader, node: str, slots: int, floor: int) -> None:
        running = queries.running(db)
        mine = [job for job in running if job.node == node and job.holds_slot and job.id > floor]
        self._slots = slots - len(mine)
        used = Counter(job.queue for job in running)
        self._queues = {
            name: limit - used[name] for name, limit in queries.queue_limits(db).items()
        }

    def left(self, lane: Lane, job_type: JobType) -> int:
        slots = self._slots if job_type.holds_slot else MOST_AT_ONCE
        return min(slots, self._queues.get(lane.queue, MOST_AT_ONCE))

    def take(self, lane: Lane, job_type: JobType) -> None:
        self._slots -= job_type.holds_slot
        if lane.queue in self._queues:
            self._queues[lane.queue] -= 1


def _group(lane: Lane) -> tuple[str, str | None]:
    return lane.queue, lane.origin
