"""The master's work: moving queued jobs off a node that is down, stopping or overloaded."""

from collections import Counter
from collections.abc import Mapping, Sequence

from tockwork_server import nodes
from tockwork_server.cluster.node import Node
from tockwork_server.jobs import queries, transfer
from tockwork_server.jobs.lanes import Lane
from tockwork_server.nodes import NodeRow
from tockwork_server.runners.job_type import JobType
from tockwork_server.store.store import LOOK_AGAIN, Store
from tockwork_server.store.transaction import Reader, Tx

LOOK = 1.0  # seconds


class Master:
    def __init__(self, store: Store, node: Node, job_types: Mapping[str, JobType]) -> None:
        self._store = store
        self._node = node
        self._job_types = job_types

    async def run(self) -> None:
        store = self._store
        with store.signals.watch(nodes.TOPIC) as watch:
            while True:
                moves = await store.read(self._moves)
                if moves:
                    await store.write(self._move)
                await watch.wait(LOOK_AGAIN if moves is None else LOOK)

    def _move(self, tx: Tx) -> None:
        for lane, ids in (self._moves(tx) or {}).items():
            transfer.release(tx, lane, ids)

    def _moves(self, db: Reader) -> dict[Lane, list[int]] | None:
        """The jobs to move, or None if this node is alone or is not the master."""
        known = nodes.read_all(db)
        if len(known) == 1 or not self._node.holds(known, "master"):
            return None
        by_name = {node.name: node for node in known}
        lanes = [
            (head.lane, by_name[name])
            for head in queries.heads(db)
            if (name := head.lane.only_on) in by_name
        ]
        used = queries.slots_used(db) if lanes else Counter()
        return {
            lane: ids
            for lane, node in lanes
            if self._is_better_elsewhere(lane, node, known, used)
            and (ids := transfer.movable(db, lane, node))
        }

    def _is_better_elsewhere(
        self, lane: Lane, node: NodeRow, known: Sequence[NodeRow], used: Counter[str]
    ) -> bool:
        job_type = self._job_types.get(lane.command)

        def has_room(each: NodeRow) -> bool:
            if job_type and not job_type.holds_slot:
                return each.state == "up"
            return each.free_slots(used[each.name]) > 0

        return not has_room(node) and any(
            has_room(other) and lane.command in other.job_types for other in known
        )
