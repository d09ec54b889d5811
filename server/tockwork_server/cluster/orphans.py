"""What becomes of the running jobs of a node that is gone, or is back."""

import asyncio
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tockwork_server import nodes
from tockwork_server.jobs import lifecycle, log_copies, logs, queries, transfer
from tockwork_server.jobs.attempt import status_path_of
from tockwork_server.jobs.model import Job, Outcome
from tockwork_server.nodes import NodeRow
from tockwork_server.runners import status
from tockwork_server.runners.slurm import submission
from tockwork_server.runners.slurm.folder import Folder
from tockwork_server.store.transaction import Reader, Tx

if TYPE_CHECKING:
    from tockwork_server.hub import Hub


def is_task(hub: "Hub", job: Job) -> bool:
    """Whether all of its work is in the database, so that any node can go on with it."""
    job_type = hub.job_types.get(job.command)
    return job_type is not None and job_type.kind == "task"


def free_tasks(hub: "Hub", tx: Tx, name: str) -> None:
    for job in _running_on(tx, name):
        if is_task(hub, job):
            lifecycle.put_back(tx, job)
    if nodes.get(tx, name).transient:
        transfer.release_held(tx, name)


def lose_to_silence(hub: "Hub", tx: Tx, node: NodeRow) -> None:
    """The processes may still be running, so a retry waits for the node or for the master.

    A job in Slurm goes on without its node, and its end is kept, so it waits however long that takes.
    """
    error = f"Its node, {node.name!r}, was silent for {node.settings['lost_after']:g} s."
    for job in _running_on(tx, node.name):
        if not job.is_for_slurm:
            _lose(hub, tx, job, Outcome("lost", error=error))
            transfer.hold(tx, queries.get(tx, job.id), node.name)


def give_up(hub: "Hub", tx: Tx, node: NodeRow, by: str) -> None:
    free_tasks(hub, tx, node.name)
    for job in _running_on(tx, node.name):
        _lose_for_good(hub, tx, job, node, f"{by} gave up its node, {node.name!r}.")
    transfer.release_all(tx, node)
    for job in transfer.held_for(tx, node.name):
        lifecycle.cancel(hub, tx, job, by)
    nodes.remove(tx, node.name)


def inherit(hub: "Hub", tx: Tx, before: Sequence[NodeRow], folder: str) -> None:
    """At a start, take the jobs that were begun in this base folder, under whatever name.

    In another folder a missing status file would read as "never begun", and the job would run twice.
    """
    for node in before:
        is_predecessor = node.name == hub.node.name or hub.store.database.is_sqlite
        is_same_folder = node.folder == folder
        if node.transient and (is_predecessor or is_same_folder):
            transfer.release_held(tx, node.name)
        for job in _running_on(tx, node.name) if is_predecessor or is_same_folder else ():
            is_safe = is_predecessor and (is_same_folder or is_task(hub, job))
            if is_safe or _was_begun_here(hub, job):
                lifecycle.hand_over(tx, job, hub.node.name)
            elif is_predecessor:
                error = f"Its node, {node.name!r}, came back with another base folder."
                _lose_for_good(hub, tx, job, node, error)


async def kill_strays(hub: "Hub") -> None:
    """End the processes of attempts that were given up while this node was down."""
    await _drop_slurm_strays(hub)
    files = list(hub.home.attempts.glob("[0-9]*.*"))
    if not files:
        return
    strays = await hub.store.read(lambda db: [path for path in files if _is_over(hub, db, path)])
    found = [status.read(path) for path in strays]
    groups = [each.pid for each in found if each.held and each.pid and not each.outcome]
    await asyncio.gather(*(status.end_group(g, hub.node.settings["kill_grace"]) for g in groups))
    for path in strays:
        await _copy_log(hub, *map(int, path.name.split(".")[:2]))
        path.unlink(missing_ok=True)


async def _copy_log(hub: "Hub", job: int, attempt: int) -> None:
    path = logs.path_of(hub.home, job, attempt)
    if log_copies.has_grown(path, 0):
        update = await asyncio.to_thread(log_copies.update_for, path, 0)

        def store(tx: Tx) -> None:
            if queries.find(tx, job):
                update.store(tx, job, attempt)

        await hub.store.write(store)


async def _drop_slurm_strays(hub: "Hub") -> None:
    """The next poll cancels a job whose folder is gone."""

    def is_over(db: Reader, path: Path) -> bool:
        id, attempt = map(int, path.name.split(".")[:2])
        job = queries.find(db, id)
        if job is None or path != Folder.of(hub.home, job._replace(attempt=attempt)).path:
            return False
        return job.state != "running" or job.attempt != attempt

    found = list(hub.home.slurm.glob("[0-9]*.[0-9]*.*"))
    strays = await hub.store.read(lambda db: [path for path in found if is_over(db, path)])
    for path in strays:
        shutil.rmtree(path, ignore_errors=True)
        hub.slurm.stir()


def _was_begun_here(hub: "Hub", job: Job) -> bool:
    if job.is_for_slurm:
        return submission.has_begun(Folder.of(hub.home, job))
    return status.read(status_path_of(hub.home, job)).pid is not None


def _is_over(hub: "Hub", db: Reader, path: Path) -> bool:
    """False also for a status file that this database knows nothing of."""
    job = queries.find(db, int(path.name.partition(".")[0]))
    if job is None:
        return False
    earlier = queries.earlier_attempts(db, job.id)
    over = [job._replace(attempt=each.attempt, started=each.started) for each in earlier]
    if job.is_final:
        over.append(job)
    return any(path == status_path_of(hub.home, each) for each in over)


def _lose_for_good(hub: "Hub", tx: Tx, job: Job, node: NodeRow, error: str) -> None:
    """Any retry would be elsewhere, so there is one only with `transfer`."""
    if job.slurm_id:
        error += f" It may still be in Slurm, as job {job.slurm_id}."
    outcome = Outcome("lost", error=error, hopeless=not transfer.is_allowed(job, node))
    _lose(hub, tx, job, outcome)


def _lose(hub: "Hub", tx: Tx, job: Job, lost: Outcome) -> None:
    job_type = hub.job_types.get(job.command)
    known = job_type.last_word(hub, job) if job_type and job_type.last_word else None
    lifecycle.finish(hub, tx, job, known or lost)


def _running_on(db: Reader, name: str) -> list[Job]:
    return [queries.get(db, job.id) for job in queries.running(db) if job.node == name]
