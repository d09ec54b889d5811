"""Which queued jobs start next.

A higher priority goes first. At equal priority, queues take turns, and so do the schedules,
workflows and callers that feed one queue, so no backlog starves the others. Then the oldest goes first.
A job that any node may run is left to the one whose slots are least full.
"""

import heapq
import itertools
from collections.abc import Iterator, Mapping, Sequence

from tockwork_server.jobs import queries
from tockwork_server.jobs.model import Lane
from tockwork_server.jobs.queries import Head, Survey
from tockwork_server.jobs.types import JobType
from tockwork_server.nodes import NodeRow
from tockwork_server.store.transaction import Reader

MOST_AT_ONCE = 500


class Chooser:
    def __init__(self, node: str, floor: int) -> None:
        self._node = node
        self._floor = floor  # jobs up to this id are not this node's business
        self._turns: dict[tuple[str, str | None], int] = {}
        self._counter = itertools.count(1)
        self.left_some = False  # whether the last choice left jobs to a peer

    def choose(
        self,
        db: Reader,
        survey: Survey,
        types: Mapping[str, JobType],
        slots: int,
        peers: Sequence[NodeRow] = (),
        *,
        own_only: bool = False,
    ) -> dict[int, JobType]:
        self.left_some = False
        takes = (self._node,) if own_only else (None, self._node)
        heads = [
            head
            for head in survey.heads
            if head.lane.command in types and head.lane.only_on in takes
        ]
        if not heads:
            return {}
        room = _Room(survey, self._node, slots, peers)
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
            if room.take(lane, job_type):
                chosen[id] = job_type
            else:
                self.left_some = True
            self._turns[_group(lane)] = next(self._counter)
            if survey.has_several and (following := next(lanes[n], None)):
                heapq.heappush(waiting, (-following[1], self._turn(lane), following[0], n))
        return chosen

    def _turn(self, lane: Lane) -> int:
        return self._turns.get(_group(lane), 0)

    def _jobs_of(
        self, db: Reader, head: Head, room: "_Room", job_type: JobType
    ) -> Iterator[tuple[int, int]]:
        """The jobs behind a head. They are read only once the head is taken."""
        if (left := room.left(head.lane, job_type)) > 0:
            yield from queries.front(db, head.lane, left + room.elsewhere + 1, self._floor)[1:]


class _Room:
    """How many more jobs fit, on this node, on its peers and in each queue."""

    def __init__(self, survey: Survey, node: str, slots: int, peers: Sequence[NodeRow]) -> None:
        self._node, self._slots, self._peers = node, slots, peers
        self._used, self._queues = survey.slots_used.copy(), dict(survey.room)
        self.elsewhere = sum(peer.free_slots(self._used[peer.name]) for peer in peers)

    def left(self, lane: Lane, job_type: JobType) -> int:
        slots = self._slots - self._used[self._node] if job_type.holds_slot else MOST_AT_ONCE
        return min(slots, self._queues.get(lane.queue, MOST_AT_ONCE))

    def take(self, lane: Lane, job_type: JobType) -> bool:
        """Count a job in where it fits best, and say whether that is here."""
        if lane.queue in self._queues:
            self._queues[lane.queue] -= 1
        if not job_type.holds_slot:
            return True
        best = self._node if lane.only_on else self._least_full(lane.command)
        self._used[best] += 1
        return best == self._node

    def _least_full(self, command: str) -> str:
        slots = {self._node: self._slots} | {
            peer.name: peer.settings["slots"]
            for peer in self._peers
            if command in peer.job_types and peer.free_slots(self._used[peer.name])
        }
        return min(slots, key=lambda name: self._used[name] / slots[name])  # a tie stays here


def _group(lane: Lane) -> tuple[str, str | None]:
    return lane.queue, lane.origin
