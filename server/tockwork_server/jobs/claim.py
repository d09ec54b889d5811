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

MOST_ROUNDS = 20  # in one claim; each serves one priority


@dataclass
class Claimant:
    """A node, as it stands at one claim."""

    name: str
    id: str
    slots: int
    needs: Callable[[str], Needs | None]  # None for a type that it does not offer
    peers: Callable[[Reader], Sequence[NodeRow]]  # those that jobs can be left to
    floor: int = 0  # jobs up to this id are not its business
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
        if not (page and usage.nodes.get(node.id)):
            return claim
        room, takes = _room(tx, node, page, usage)
        for _ in range(MOST_ROUNDS):
            heads = list(self._servable(tx, page, room, takes, claim, usage, node))
            if not heads:
                return claim
            first = _of_highest_priority(heads)
            is_drained = self._serve(tx, node, first, room, claim)
            if is_drained and len(first) == len(page) < WINDOW:
                claim.left_some = bool(claim.passed)
                return claim
            if not room.jobs:
                break
            if len(page) < WINDOW and all(room.left_for(head.lane) <= 0 for head in heads):
                return claim
            page = queries.heads(tx, floor=node.floor, most=WINDOW)
        claim.was_cut_short = True
        return claim

    def _servable(
        self,
        db: Reader,
        page: Sequence[Head],
        room: Room,
        takes: Sequence[str | None],
        claim: Claim,
        usage: Usage,
        node: Claimant,
    ) -> Iterator[Head]:
        """For each type and node, the lanes of its highest priority that are next in turn."""

        def can_run(lane: Lane) -> bool:
            needs = room.needs.get(lane.command) or node.needs(lane.command)
            if needs is None or lane.only_on not in takes:
                return False
            room.needs[lane.command] = needs
            return not needs.holds_slot or room.used[node.name] < room.slots

        def has_room(head: Head) -> bool:
            lane = head.lane
            if (bounds := head.bounds) and lane.queue not in room.queues:
                room.queues[lane.queue] = bounds.room(usage.running[lane.queue], db.now)
                if bounds.pace:
                    claim.paces[lane.queue] = bounds.pace
            is_open = head.id and lane not in claim.passed and can_run(lane)
            return bool(is_open) and room.left_for(lane) > 0

        floor = node.floor
        while len(page) == WINDOW:
            last, found = page[-1].lane, list(filter(has_room, page))
            after = last.end_of_kind
            if crowded := [head for head in found if head.lane[:2] == last[:2]]:
                top = crowded[0].lane
                start = top.at_turn(self._turns.get(top.priority, ""))
                ahead = queries.heads(db, floor=floor, after=start, most=WINDOW)
                if ahead := [h for h in ahead if h.lane[:3] == top[:3] and has_room(h)]:
                    found = found[: -len(crowded)] + ahead
            elif can_run(last):
                after = last.encode()  # those queues are full, and the next may not be
            yield from found
            page = queries.heads(db, floor=floor, after=after, most=WINDOW)
        yield from filter(has_room, page)

    def _serve(self, tx: Tx, node: Claimant, heads: list[Head], room: Room, claim: Claim) -> bool:
        """Start jobs from these lanes, and say whether that has emptied them."""
        passed = claim.passed
        if not claim.is_alone:
            passed |= _recount(tx, heads, room, claim.paces)
        each = -(-max(room.left_for(head.lane) for head in heads) // len(heads))
        fronts: Mapping[Lane, Sequence[int]] = {head.lane: [head.id] for head in heads}
        longer = {head.lane for head in heads if head.has_more}
        if longer and each > 0 and (each > 1 or not claim.is_alone):
            fronts = queries.lock_fronts(tx, fronts, each, node.floor)
            longer = {lane for lane in longer if len(fronts[lane]) == each}
            passed.update(lane for lane, ids in fronts.items() if not ids)  # a peer is taking them
        priority = heads[0].lane.priority
        choice = fairness.choose(fronts, longer, self._turns.pop(priority, ""), room)
        self._turns[priority] = choice.turn
        if len(self._turns) > MOST_ROUNDS:
            del self._turns[next(iter(self._turns))]
        passed |= choice.left_to_peers
        started = list(self._start(tx, room, [s for s in choice.shares if s.node == room.node]))
        claim.batches += started
        if claim.paces:
            _keep_pace(tx, started, claim.paces)
        taken = sum(len(share.ids) for share in choice.shares)
        return not longer and taken == sum(map(len, fronts.values()))

    def _start(self, tx: Tx, room: Room, shares: list[Share]) -> Iterator[list[Job]]:
        lone: dict[Needs, list[int]] = {}
        for _, command, ids in shares:
            if len(ids) == 1:
                lone.setdefault(room.needs[command], []).extend(ids)
            elif batch := self._jobs.start(tx, ids, room.node, room.needs[command], batch=ids[0]):
                yield batch
        for needs, ids in lone.items():
            yield from ([job] for job in self._jobs.start(tx, ids, room.node, needs))


def _room(
    db: Reader, node: Claimant, page: Sequence[Head], usage: Usage
) -> tuple[Room, tuple[str | None, ...]]:
    """The room, and the nodes that a lane may ask for if this one is to serve it."""

    def may_go_to_a_peer(head: Head) -> bool:
        needs = None if head.lane.only_on else node.needs(head.lane.command)
        return needs is not None and (needs.holds_slot or not node.shares_work)

    is_shared = len(usage.nodes) > 1 and (len(page) == WINDOW or any(map(may_go_to_a_peer, page)))
    peers = node.peers(db) if is_shared else ()
    room = Room(node.name, node.slots, {}, usage.slots, {}, peers)
    return room, (node.name, None) if node.shares_work or not peers else (node.name,)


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
