"""Learns from the run folder what the jobs of a node that is down have said, and how they ended."""

import asyncio
import shutil
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from tockwork_server import nodes
from tockwork_server.jobs import lifecycle, log_copies
from tockwork_server.jobs import queries as job_table
from tockwork_server.jobs.log_copies import Update
from tockwork_server.jobs.model import End, Job, Outcome
from tockwork_server.parts import Parts
from tockwork_server.runners import status
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.workflow.engine import effective, hooks, messages
from tockwork_tasks.workflow.job_file import log_files

EVERY = 1.0  # seconds, and only while there are such jobs


def exit_file(hub: Parts, job: Job) -> Path:
    return messages.log_folder(hub.home, job) / f"job.{job.id}.exit"


def last_word(hub: Parts, job: Job) -> Outcome | None:
    with suppress(OSError, ValueError):
        return status.read(exit_file(hub, job)).outcome
    return None


class DownNodeWatch:
    """Every node looks, since it is not known which of them see the folder."""

    def __init__(self, hub: Parts) -> None:
        self._hub = hub
        self._heard: dict[int, int] = {}  # the size of each job's file of messages

    async def run(self) -> None:
        store = self._hub.store
        with store.signals.watch(nodes.TOPIC) as watch:
            while True:
                jobs = await store.read(_unwatched)
                self._heard = {job.id: self._heard.get(job.id, 0) for job in jobs}
                for job in jobs:
                    await self._look(job)
                await watch.wait(EVERY if jobs else 3600)

    async def _look(self, job: Job) -> None:
        hub = self._hub
        if job.command == effective.SIMULATED:
            await hub.store.write(partial(_simulate_here, hub, job))
        elif outcome := await asyncio.to_thread(last_word, hub, job):
            log_files.end(messages.log_folder(hub.home, job), outcome, hub.clock())
            rest = await asyncio.to_thread(_log_of, hub, job)
            await hub.store.write(partial(_finish, hub, job, outcome, rest))
        elif (size := await asyncio.to_thread(said, hub, job)) != self._heard[job.id]:
            await hub.store.write(partial(hear, hub, job))
            self._heard[job.id] = size


def _unwatched(db: Reader) -> list[Job]:
    down = {node.name for node in nodes.read_all(db) if node.state == "down"}
    jobs = (job_table.get(db, row.id) for row in job_table.running(db) if row.node in down)
    return [job for job in jobs if job.command in (*effective.SCRIPTS, effective.SIMULATED)]


def said(hub: Parts, job: Job) -> int:
    with suppress(OSError):
        return messages.path_of(hub.home, job).stat().st_size
    return 0


def _log_of(hub: Parts, job: Job) -> Update | None:
    """The log itself is in the base folder of the job's node, so this is job.out, then job.err."""
    with suppress(OSError), tempfile.NamedTemporaryFile() as both:
        for stream in log_files.streams(messages.log_folder(hub.home, job)):
            with suppress(FileNotFoundError), stream.open("rb") as file:
                shutil.copyfileobj(file, both)
        both.flush()
        if both.tell():
            return log_copies.update_for(Path(both.name), 0)
    return None


def _finish(hub: Parts, job: Job, outcome: Outcome, log: Update | None, tx: Tx) -> None:
    if log and lifecycle.current(tx, job):
        log.store(tx, job.id, job.attempt)
    hub.jobs.begin(tx, job, outcome.ended or tx.now, job.external_id)  # if that went unseen
    hub.jobs.finish(tx, [End(job, outcome)])


def hear(hub: Parts, job: Job, tx: Tx) -> None:
    if current := lifecycle.current(tx, job):
        hooks.job_has_news(hub, tx, current)


def _simulate_here(hub: Parts, job: Job, tx: Tx) -> None:
    if current := lifecycle.current(tx, job):
        lifecycle.hand_over(tx, current, hub.node.name)
        tx.signal(lifecycle.TOPIC)
