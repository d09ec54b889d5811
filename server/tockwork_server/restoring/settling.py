"""What a node does at its start if the store is not where it was left.

There are three signs, so that it does not matter how a backup was made or put back: the mark that
`tockwork backup` leaves in a copy, PostgreSQL's tables having been made anew, and a base folder that
has seen more than the store.
"""

import uuid
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import sqlalchemy as sa

from tockwork_server import nodes, tables
from tockwork_server.advice import Action
from tockwork_server.home import Home
from tockwork_server.jobs import logs, queries
from tockwork_server.jobs.model import Cause, End, Job, Outcome
from tockwork_server.namespace import Namespace, tables_of
from tockwork_server.notices.inbox import Notice
from tockwork_server.parts import Parts
from tockwork_server.restoring.progress import Watermark, numbered
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tables import jobs, store_state, tokens
from tockwork_server.times import iso

GAP = 1_000_000  # ids that are left out, for those that this base folder has not heard of

_LOST = Outcome(
    Cause.LOST,
    error="It was running when the backup was made, and the store was restored from that.",
    hopeless=True,  # it has most likely done its work, so no retry may repeat it
)


def settle(hub: Parts, namespaces: Sequence[Namespace], tx: Tx) -> None:
    """Before anything would resume a job, retry one or take a new id."""
    counted = numbered(tables_of(namespaces))
    store, folder = Watermark.of_store(tx, counted), Watermark.noted(hub.home)
    used = folder.ids | {"jobs": max(folder.ids.get("jobs", 0), _highest_job(hub.home))}
    is_same = bool(nodes.read_all(tx)) and store.store in (None, folder.store)
    has_seen_more = folder.is_beyond(store) or (
        folder.restores == store.restores and used["jobs"] > store.ids["jobs"]
    )
    is_restored = tx.clear_copy_mark(store_state.c.table_oid) or (is_same and has_seen_more)
    if is_restored:
        used = {name: max(last, used.get(name, 0)) for name, last in store.ids.items()}
        used = {name: (last // GAP + 2) * GAP for name, last in used.items()}
    for table in counted:
        if used.get(table.name, 0) > store.ids[table.name]:
            tx.set_last_id(table, used[table.name])
    restores = max(store.restores, folder.restores) + 1 if is_restored else store.restores
    id = store.store or (folder.store if is_same else None) or uuid.uuid4().hex
    tx.run(store_state.update().values(id=id, restores=restores))
    if is_restored or (is_same and folder.restores < restores):  # perhaps by another node
        _set_later_logs_aside(tx, hub.home)
        revoked = _revoke_again(tx, folder.revoked)
        for namespace in namespaces:
            if namespace.on_restore:
                namespace.on_restore(hub, tx)
    if is_restored:
        tx.run(tables.events.delete())  # so that whoever follows them is told to start afresh
        lost = _lose_running_jobs(hub, tx)
        hub.inbox.post(tx, _notice(tx, store, folder if is_same else Watermark(), lost, revoked))


def _highest_job(home: Home) -> int:
    """Of those that have left a file here."""
    folders = (path for path in home.logs.glob("*") if path.name.isdecimal())
    last = max(folders, key=lambda path: int(path.name), default=home.attempts)
    ids = (path.name.partition(".")[0] for each in (last, home.attempts) for path in each.glob("*"))
    return max((int(id) for id in ids if id.isdecimal()), default=0)


def _set_later_logs_aside(db: Reader, home: Home) -> None:
    """A job that the store knows may since have had attempts that it does not."""
    for job in db.all(sa.select(jobs.c.id, jobs.c.attempt).where(jobs.c.state != "succeeded")):
        with suppress(FileNotFoundError):
            for attempt in range(job.attempt + 1, 2**31):
                path = logs.path_of(home, job.id, attempt)
                path.replace(path.with_suffix(".rolled-back.log"))


def _revoke_again(tx: Tx, digests: Sequence[str]) -> int:
    live = tx.scalars(sa.select(tokens.c.digest).where(tokens.c.revoked.is_(None)))
    again = tokens.update().where(tokens.c.digest.in_(set(live).intersection(digests)))
    return tx.run(again.values(revoked=tx.now))


def _lose_running_jobs(hub: Parts, tx: Tx) -> list[Job]:
    # The work that a task has started is in the copy too, and its job only follows it.
    running = queries.all_running(tx)
    lost = [job for job in running if not hub.orphans.is_task(job) or job.handle is None]
    hub.jobs.finish(tx, [End(job, _LOST) for job in lost])
    return lost


def _notice(
    db: Reader, store: Watermark, folder: Watermark, lost: list[Job], revoked: int
) -> Notice:
    said = [f"The store was restored to its state of {iso(store.time or db.now)}."]
    if folder.is_beyond(store):
        said.append(f"What happened from then until {iso(folder.time)} is rolled back.")
        if folder.restores == store.restores:
            made = Counter(folder.ids) - Counter(store.ids)
            said.append(
                f"That takes away {made['jobs']:,} job(s) and {made['audit']:,} change(s) by callers."
            )
    else:
        said.append("Whatever happened after that is rolled back.")
    if lost:
        ids = ", ".join(str(job.id) for job in lost[:20]) + (" and more" if lost[20:] else "")
        said.append(f"The jobs that were running then are lost, and are not retried: {ids}.")
    queued = db.scalar(sa.select(sa.func.count()).where(jobs.c.state == "queued"))
    said.append(
        f"{queued:,} queued job(s) will run, and schedules will catch up, even if that work has "
        "been done since. Tokens that were made since are unknown."
    )
    if revoked:
        said.append(f"{revoked} token(s) that were revoked since stay revoked.")
    elif folder.store is None:
        said.append("Any token that was revoked since works again: revoke it anew.")
    actions = [Action("List the lost jobs", "job.list", {"state": "lost"})] if lost else []
    return Notice("store.restored", "store", " ".join(said), actions=actions)
