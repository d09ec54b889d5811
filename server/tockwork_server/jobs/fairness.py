"""Which of the jobs of one priority start next, and in which slots. It reads and writes nothing.

Queues take turns, and so do the schedules, workflows and callers that feed one queue, so no backlog
starves the others. Then the oldest goes first. A job that any node may run is left to the one whose
slots are least full.
"""

import heapq
from collections import Counter, deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import NamedTuple

from tockwork_server.jobs.lanes import Lane
from tockwork_server.nodes import NodeRow

MOST_AT_ONCE = 512  # jobs in one claim


class Needs(NamedTuple):
    """What a claim must know of a job type."""

    holds_slot: bool = True
    batch: int = 1  # how many of its jobs one slot takes, to run in turn
    begins_later: bool = False
    runner: str | None = None


class Share(NamedTuple):
    """The jobs of one slot, or one job that needs none."""

    node: str
    command: str
    ids: list[int]


@dataclass
class Room:
    """How many more jobs fit: on this node, on its peers, and in the queues that have a limit."""

    node: str
    slots: int
    needs: dict[str, Needs]  # by job type
    used: Counter[str]  # slots, by node
    queues: dict[str, int]
    peers: Sequence[NodeRow] = ()
    jobs: int = MOST_AT_ONCE

    def left_for(self, lane: Lane) -> int:
        needs = self.needs[lane.command]
        free = self.slots - self.used[self.node]
        if free > 0:
            free += sum(peer.free_slots(self.used[peer.name]) for peer in self.peers)
        fitting = free * needs.batch if needs.holds_slot else self.jobs
        return min(fitting, self.jobs, self.queues.get(lane.queue, self.jobs))

    def take_slot(self, lane: Lane) -> str | None:
        """The node on which a slot was counted for the lane, or None if this one has none free."""
        if not self.needs[lane.command].holds_slot:
            return self.node
        if self.used[self.node] >= self.slots:
            return None
        slots = {self.node: self.slots} | {
            peer.name: peer.settings["slots"]
            for peer in (() if lane.only_on else self.peers)
            if lane.command in peer.job_types and peer.free_slots(self.used[peer.name])
        }
        best = min(slots, key=lambda name: self.used[name] / slots[name])  # a tie stays here
        self.used[best] += 1
        return best


@dataclass
class Choice:
    turn: str  # the last that was served
    shares: list[Share] = field(default_factory=list)
    left_to_peers: set[Lane] = field(default_factory=set)


def choose(
    fronts: Mapping[Lane, Sequence[int]], longer: Collection[Lane], turn: str, room: Room
) -> Choice:
    """Fill the room from the lanes' first jobs, beginning after a turn.

    It stops when the turn comes back to a lane that is `longer` than its front, and has used that up.
    """
    choice = Choice(turn)
    filling: dict[tuple[str, str | None], Share] = {}
    waiting, used_up = _in_turns(fronts, turn), set()
    while waiting and room.jobs:
        turn, jobs = waiting.popleft()
        if turn in used_up:
            break
        for id, lane in jobs:
            if share := _place(lane, filling, room, choice):
                share.ids.append(id)
                choice.turn = turn
                if lane in longer and id == fronts[lane][-1]:
                    used_up.add(turn)
                waiting.append((turn, jobs))
                break
    return choice


def _in_turns(
    fronts: Mapping[Lane, Sequence[int]], after: str
) -> deque[tuple[str, Iterator[tuple[int, Lane]]]]:
    turns: dict[str, list[Iterator[tuple[int, Lane]]]] = {}
    for lane, ids in fronts.items():
        turns.setdefault(lane.turn, []).append(zip(ids, repeat(lane)))
    order = sorted(turns, key=lambda turn: (turn <= after, turn))
    return deque((turn, iter(heapq.merge(*turns[turn]))) for turn in order)


def _place(
    lane: Lane, filling: dict[tuple[str, str | None], Share], room: Room, choice: Choice
) -> Share | None:
    """The share in which the lane's next job is counted, if it fits."""
    if room.queues.get(lane.queue, 1) <= 0:
        return None
    share = filling.get(kind := (lane.command, lane.only_on))
    if share is None or len(share.ids) == room.needs[lane.command].batch:
        if (node := room.take_slot(lane)) is None:
            return None
        choice.shares.append(share := Share(node, lane.command, []))
        filling[kind] = share
    if share.node != room.node:
        choice.left_to_peers.add(lane)
    if lane.queue in room.queues:
        room.queues[lane.queue] -= 1
    room.jobs -= 1
    return share
