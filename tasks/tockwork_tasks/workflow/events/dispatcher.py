"""Runs the handlers and sends the mail that this node's runs owe. A row goes once that is done."""

import asyncio
import logging
import math
from collections.abc import Iterator, Sequence
from functools import partial

from tockwork_server import nodes
from tockwork_server.background import cancel_all
from tockwork_server.nodes import NodeRow
from tockwork_server.parts import Parts
from tockwork_server.store.columns import storable
from tockwork_server.store.store import LOOK_AGAIN
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.workflow.engine import journal, queries
from tockwork_tasks.workflow.engine.rows import RunRow
from tockwork_tasks.workflow.engine.run import Run
from tockwork_tasks.workflow.events import handler_wait, mail, outbox
from tockwork_tasks.workflow.events.handlers import run_handler
from tockwork_tasks.workflow.events.outbox import OutboxRow
from tockwork_tasks.workflow.running import site

log = logging.getLogger(__name__)

MAIL_PATIENCE = 24 * 3600
LONGEST_MAIL_PAUSE = 300

_Work = tuple[RunRow, Sequence[OutboxRow]]  # one handler, or the events of one mail


class Dispatcher:
    def __init__(self, hub: Parts) -> None:
        self._hub = hub
        self._running: dict[asyncio.Task[None], OutboxRow] = {}

    async def run(self) -> None:
        store = self._hub.store
        try:
            with store.signals.watch(outbox.TOPIC) as watch:
                while True:
                    # Before the read, which would else still see the row of one that just ended.
                    self._running = {k: row for k, row in self._running.items() if not k.done()}
                    ready, pause = await store.read(partial(self._look, [*self._running.values()]))
                    for run, rows in ready:
                        task = asyncio.create_task(self._see_through(run, rows))
                        task.add_done_callback(lambda _: store.signals.wake([outbox.TOPIC]))
                        self._running[task] = rows[0]
                    await watch.wait(pause)
        finally:
            await cancel_all(self._running)

    def _look(self, busy: list[OutboxRow], db: Reader) -> tuple[list[_Work], float]:
        """What can begin, and the seconds until the next look. With nothing owed there is none."""
        if not (waiting_runs := outbox.waiting_runs(db)):
            return [], math.inf
        size = max(site.value(site.in_force(db), "scheduler", "process pool size"), 1)
        is_own = partial(self._is_own, nodes.read_all(db))
        ready: list[_Work] = []
        for run in waiting_runs:
            running = {row.id for row in busy if (row.run, row.kind) == (run.id, outbox.HANDLER)}
            free = _free_to_run(outbox.due(db, run.id, outbox.HANDLER))
            waiting = [row for row in free if row.id not in running and is_own(run, row)]
            ready += [(run, [row]) for row in waiting[: max(size - len(running), 0)]]
            is_mailing = any(row.run == run.id and row.kind != outbox.HANDLER for row in busy)
            if not is_mailing and (rows := _next_mail(db, run)) and is_own(run, rows[0]):
                ready.append((run, rows))
        return ready, min((outbox.next_due(db) or math.inf) - db.now, LOOK_AGAIN)

    def _is_own(self, known: Sequence[NodeRow], run: RunRow, row: OutboxRow) -> bool:
        """A node that is up finishes what it owes, so that a run's move repeats nothing."""
        node, up = self._hub.node, {each.name for each in known if each.state != "down"}
        host = node.heir_of(run.node)
        if row.node in up and row.node != host:
            return row.node == node.name
        return node.owns(run.node, run.node_id) if host in up else node.holds(known, "master")

    async def _see_through(self, run: RunRow, rows: Sequence[OutboxRow]) -> None:
        attempt = self._handle if rows[0].kind == outbox.HANDLER else self._mail
        try:
            fault, delay = await attempt(run, rows)
        except Exception:
            log.exception("A handler or mail of the workflow %r failed", run.name)
            fault, delay = None, LONGEST_MAIL_PAUSE
        if fault:
            log.warning("Workflow %r: %s", run.name, fault)
        await self._hub.store.insist(partial(_settle, self._hub, rows, fault, delay))

    async def _handle(
        self, run: RunRow, rows: Sequence[OutboxRow]
    ) -> tuple[str | None, float | None]:
        """Gives what to record, and the seconds until the next try."""
        what, tries = rows[0].what, rows[0].tries
        if (cause := await run_handler(self._hub, run, what)) is None:
            return None, None
        delay = next(iter((what.get("delays") or ())[tries:]), None)
        again = "" if delay is None else f" The next try is in {delay:g} s."
        return f"A handler of {what['values']['event']!r} failed. {cause}{again}", delay

    async def _mail(
        self, run: RunRow, rows: Sequence[OutboxRow]
    ) -> tuple[str | None, float | None]:
        first = rows[0]
        if (failure := await mail.send(self._hub, run, rows)) is None:
            return None, None
        fault = f"The mail about {first.what['values']['event']!r} failed. {failure.message}"
        if not failure.may_pass or first.time + MAIL_PATIENCE < self._hub.clock():
            return f"{fault} It is given up.", None
        delay = min(2 ** min(first.tries, 10), LONGEST_MAIL_PAUSE)
        return None if first.tries else f"{fault} It is tried again for a day.", delay


def _free_to_run(rows: Sequence[OutboxRow]) -> Iterator[OutboxRow]:
    """The events of one instance take turns, as do the workflow's own. An ending waits for all."""
    turns: dict[str | None, object] = {}
    for row in rows:
        found = row.what["values"]
        turn = row.time, found["event"], found["message"]
        waits_for_tasks = found["event"] == "shutdown" and not row.what["id"] and any(turns)
        if turns.setdefault(row.what["id"], turn) == turn and not waits_for_tasks:
            yield row


def _next_mail(db: Reader, run: RunRow) -> Sequence[OutboxRow]:
    first, digest = outbox.first_mail(db, run.id), outbox.due(db, run.id, outbox.DIGEST)
    if first and not (digest and digest[0].id < first.id):
        return [first] if first.due <= db.now else []
    return [
        row for row in digest if all(row.what[key] == digest[0].what[key] for key in ("to", "from"))
    ]


def _settle(
    hub: Parts, rows: Sequence[OutboxRow], fault: str | None, delay: float | None, tx: Tx
) -> None:
    first = rows[0]
    tx.signal(outbox.TOPIC, here=False)  # the next in order may be another node's
    if delay is None:
        outbox.clear(tx, rows)
    else:
        outbox.put_off(tx, rows, tx.now + delay)
    if (run := queries.find_run(tx, first.run)) is None:
        return
    if first.kind == outbox.HANDLER:
        handler_wait.let_go(Run(hub, tx, run), first.time)
    if fault:
        event = "handler failed" if first.kind == outbox.HANDLER else "mail failed"
        journal.note(tx, first.run, event, storable(fault), first.what["id"], first.what.get("job"))
