"""Claiming jobs: finding the lanes that this node can serve, and starting what `fairness` chooses."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from tockwork_server.jobs import fairness, queries, rates
from tockwork_server.jobs.fairness import Needs, Room, Share
from tockwork_server.jobs.lanes import Lane
from tockwork_server.jobs.lifecycle import Jobs
from tockwork_server.jobs.model import Job
from tockwork_server.jobs.queries import WINDOW, Head, Usage
from tockwork_server.jobs.rates import Pace
from tockwork_server.nodes import NodeRow
from tockwork_server.store.transaction import Reader, Tx

MOST_ROUNDS = 20  # in one claim


@dataclass
class Claimant:
    """A node, as it stands at one claim."""

    name: str
    id: str
    slots: int
    needs: Callable[[str], Needs | None]  # None for a type that it does not offer
    peers: Callable[[Reader], Sequence[NodeRow]]  # those that jobs can be left to
    floor: int = 0  # it leaves the jobs up to this id alone
    shares_work: bool = True  # or else, beside peers, it takes only the jobs that ask for it


@dataclass
class Claim:
    batches: list[list[Job]] = field(default_factory=list)
    is_alone: bool = True  # no other node is there
    left_some: bool = False  # that were ready, and that another node might take
    passed: set[Lane] = field(default_factory=set)  # left to a peer, or locked by one
    was_cut_short: bool = False  # so another claim should follow at once
    paces: dict[str, Pace] = field(default_factory=dict)  # of the queues with a rate that it met

    def next_due(self, now: float) -> float | None:
        """When a rate lets the next job start. A peer that was left one may not know of it yet."""
        left = {lane.queue for lane in self.passed}
        times = [max(it.opens(now), now + rates.STEP * (q in left)) for q, it in self.paces.items()]
        return min((time for time in times if time > now), default=None)


class Claims:
    """One node's claims. It remembers whose turn it is at each priority."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._turns: dict[int, str] = {}

    def make(self, tx: Tx, node: Claimant) -> Claim:
        page, usage = queries.heads_and_usage(tx, node.floor)
        claim = Claim(is_alone=usage.nodes.keys() <= {node.id}, left_some=bool(page))
        if page and usage.nodes.get(node.id):
            room = _room(tx, node, page, usage)
            _Rounds(tx, self._jobs, self._turns, node, usage, room, claim).run(page)
        return claim


@dataclass
class _Rounds:
    """The work of one claim. Each round serves the highest priority that has a job which fits."""

    tx: Tx
    jobs: Jobs
    turns: dict[int, str]
    node: Claimant
    usage: Usage
    room: Room
    claim: Claim

    def run(self, page: Sequence[Head]) -> None:
        room, claim = self.room, self.claim
        for _ in range(MOST_ROUNDS):
            heads = list(self._servable(page))
            if not heads:
                return
            first = _of_highest_priority(heads)
            is_drained = self._serve(first)
            if is_drained and len(first) == len(page) < WINDOW:
                claim.left_some = bool(claim.passed)
                return
            if not room.jobs:
                break
            if len(page) < WINDOW and all(room.left_for(head.lane) <= 0 for head in heads):
                return
            page = self._page()
        claim.was_cut_short = True

    def _page(self, after: str = "") -> list[Head]:
        return queries.heads(self.tx, floor=self.node.floor, after=after, most=WINDOW)

    def _servable(self, page: Sequence[Head]) -> Iterator[Head]:
        """The lanes that have room, reading as few pages as it can.

        A kind, which is a type and a node, may have thousands of lanes. If a full page ends in one,
        only its lanes that are next in turn are read, and the rest of the kind is skipped.
        """
        while len(page) == WINDOW:
            last, found = page[-1].lane, list(filter(self._has_room, page))
            of_last_kind = [head for head in found if head.lane[:2] == last[:2]]
            if of_last_kind and (ahead := self._next_in_turn(of_last_kind[0].lane)):
                found = found[: -len(of_last_kind)] + ahead
            yield from found
            are_queues_full = not of_last_kind and self._can_run(last)  # later ones may not be
            page = self._page(after=last.encode() if are_queues_full else last.end_of_kind)
        yield from filter(self._has_room, page)

    def _next_in_turn(self, first: Lane) -> list[Head]:
        """Of the lanes with this one's kind and priority, those after the last that was served."""
        page = self._page(after=first.at_turn(self.turns.get(first.priority, "")))
        return [head for head in page if head.lane[:3] == first[:3] and self._has_room(head)]

    def _can_run(self, lane: Lane) -> bool:
        node, room = self.node, self.room
        takes_any = node.shares_work or not room.peers
        needs = room.needs.get(lane.command) or node.needs(lane.command)
        if needs is None or not (lane.only_on == node.name if lane.only_on else takes_any):
            return False
        room.needs[lane.command] = needs
        return not needs.holds_slot or room.used[node.name] < room.slots

    def _has_room(self, head: Head) -> bool:
        lane, room = head.lane, self.room
        if (bounds := head.bounds) and lane.queue not in room.queues:
            room.queues[lane.queue] = bounds.room(self.usage.running[lane.queue], self.tx.now)
            if bounds.pace:
                self.claim.paces[lane.queue] = bounds.pace
        is_open = head.id and lane not in self.claim.passed and self._can_run(lane)
        return bool(is_open) and room.left_for(lane) > 0

    def _serve(self, heads: list[Head]) -> bool:
        """Start jobs from these lanes, and say whether that has emptied them."""
        tx, room, claim = self.tx, self.room, self.claim
        if not claim.is_alone:
            claim.passed |= _recount(tx, heads, room, claim.paces)
        fronts, longer = self._fronts(heads)
        priority = heads[0].lane.priority
        choice = fairness.choose(fronts, longer, self.turns.pop(priority, ""), room)
        self.turns[priority] = choice.turn
        if len(self.turns) > MOST_ROUNDS:
            del self.turns[next(iter(self.turns))]
        claim.passed |= choice.left_to_peers
        started = list(self._start([share for share in choice.shares if share.node == room.node]))
        claim.batches += started
        if claim.paces:
            _keep_pace(tx, started, claim.paces)
        taken = sum(len(share.ids) for share in choice.shares)
        return not longer and taken == sum(map(len, fronts.values()))

    def _fronts(self, heads: list[Head]) -> tuple[Mapping[Lane, Sequence[int]], set[Lane]]:
        """Each lane's first jobs, up to its part of the room, and the lanes that have more."""
        each = -(-max(self.room.left_for(head.lane) for head in heads) // len(heads))
        fronts: Mapping[Lane, Sequence[int]] = {head.lane: [head.id] for head in heads}
        longer = {head.lane for head in heads if head.has_more}
        if longer and each > 0 and (each > 1 or not self.claim.is_alone):
            fronts = queries.lock_fronts(self.tx, fronts, each, self.node.floor)
            longer = {lane for lane in longer if len(fronts[lane]) == each}
            self.claim.passed |= {lane for lane, ids in fronts.items() if not ids}  # locked
        return fronts, longer

    def _start(self, shares: list[Share]) -> Iterator[list[Job]]:
        tx, name, needs = self.tx, self.node.name, self.room.needs
        lone: dict[Needs, list[int]] = {}
        for _, command, ids in shares:
            if len(ids) == 1:
                lone.setdefault(needs[command], []).extend(ids)
            elif batch := self.jobs.start(tx, ids, name, needs[command], batch=ids[0]):
                yield batch
        for alike, ids in lone.items():
            yield from ([job] for job in self.jobs.start(tx, ids, name, alike))


def _room(db: Reader, node: Claimant, page: Sequence[Head], usage: Usage) -> Room:
    """The peers are read only if they could matter."""

    def may_go_to_a_peer(head: Head) -> bool:
        needs = None if head.lane.only_on else node.needs(head.lane.command)
        return needs is not None and (needs.holds_slot or not node.shares_work)

    has_peers = len(usage.nodes) > 1 and (len(page) == WINDOW or any(map(may_go_to_a_peer, page)))
    return Room(node.name, node.slots, {}, usage.slots, {}, node.peers(db) if has_peers else ())


def _of_highest_priority(heads: list[Head]) -> list[Head]:
    highest = max(head.lane.priority for head in heads)
    return [head for head in heads if head.lane.priority == highest]


def _recount(tx: Tx, heads: list[Head], room: Room, paces: dict[str, Pace]) -> set[Lane]:
    """Lock the queues that have bounds, and count again. Gives the lanes of those that a peer has."""
    if not (bounded := {head.lane.queue for head in heads if head.bounds}):
        return set()
    locked, running = queries.lock_queues(tx, bounded), queries.running_by_queue(tx)
    room.queues |= dict.fromkeys(bounded, 0)
    room.queues |= {name: each.room(running[name], tx.now) for name, each in locked.items()}
    paces |= {name: each.pace for name, each in locked.items() if each.pace}
    return {head.lane for head in heads if head.bounds and head.lane.queue not in locked}


def _keep_pace(tx: Tx, started: list[list[Job]], paces: dict[str, Pace]) -> None:
    counts = Counter(job.queue for batch in started for job in batch if job.queue in paces)
    moved = {name: paces[name].after(count, tx.now) for name, count in counts.items()}
    rates.store(tx, moved)
    paces |= moved
