"""job.*"""

from base64 import b64encode
from dataclasses import asdict
from functools import partial
from typing import Any

from tockwork_server import advice
from tockwork_server.errors import NotFound, Refusal
from tockwork_server.handlers import (
    BY_ITS_STARTER,
    Call,
    Result,
    Work,
    answers,
    reads,
    writes,
    writes_together,
)
from tockwork_server.jobs import logs
from tockwork_server.jobs import queries as table
from tockwork_server.jobs.model import Cause, Outcome, Spec, job_topic
from tockwork_server.parts import Parts
from tockwork_server.store.paging import page_of
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.times import iso
from tockwork_server.trail import refuse_a_loop
from tockwork_tasks.job import queries, submitting
from tockwork_tasks.job import specs as job_specs
from tockwork_tasks.job.log import open_log
from tockwork_tasks.job.search import read_search
from tockwork_tasks.job.why import explain, progress_of
from tockwork_tasks.stored_work import guarding_role


def _vet(call: Call) -> None:
    _vet_one(call, call.args)


def _vet_one(call: Call, spec: Spec) -> None:
    job_specs.vet(call.hub, call.caller, spec)
    if "at" in spec:
        submitting.time_of(spec["at"], call.hub.clock())


async def _follow(hub: Parts, started: Result) -> Outcome:
    job = await _wait(hub, started["id"], None)
    return Outcome(Cause(job["state"]), job, job["error"] and f"Job {job['id']}: {job['error']}")


def _end(hub: Parts, tx: Tx, started: Result) -> None:
    if not started.get("existing"):  # an existing job belongs to whoever submitted it first
        hub.jobs.cancel(tx, table.get(tx, started["id"]), BY_ITS_STARTER)


@writes_together("job.submit", vet=_vet, work=Work(_follow, _end))
def submit_each(tx: Tx, calls: list[Call]) -> list[Result]:
    hub = calls[0].hub
    new = [submitting.new_job(call.args, call.caller, tx.now) for call in calls]
    ids, repeats = submitting.submit(hub.jobs, tx, new)
    warnings = job_specs.warnings_of_each(hub, tx, [job.spec for job in new])
    return [
        (table.get(tx, id) if n in repeats else job.as_job(id, tx.now)).as_json()
        | {"existing": n in repeats, "warnings": warnings[n]}
        for n, (job, id) in enumerate(zip(new, ids, strict=True))
    ]


def _vet_each(call: Call) -> None:
    for index, spec in enumerate(call.args["jobs"]):
        try:
            _vet_one(call, spec)
        except Refusal as refusal:
            raise refusal.within(f"jobs[{index}]") from None


async def _follow_all(hub: Parts, started: Result) -> Outcome:
    ids = started["ids"]
    while left := await hub.store.read(lambda db: queries.among(db, ids, "queued", "running")):
        for id in left[::-100]:  # a sample, or each job would cost a query
            await _wait(hub, id, None)
    bad = await hub.store.read(lambda db: queries.among(db, ids, "failed", "cancelled", "lost"))
    if not bad:
        return Outcome(Cause.SUCCEEDED, started)
    error = f"{len(bad):,} of its {len(ids):,} jobs did not succeed. The first is job {bad[0]}."
    return Outcome(Cause.FAILED, started, error)


def _end_all(hub: Parts, tx: Tx, started: Result) -> None:
    own = sorted(set(started["ids"]).difference(started.get("existing", ())))
    for id in queries.among(tx, own, "queued", "running"):
        _end(hub, tx, {"id": id})


@writes("job.submit_many", vet=_vet_each, work=Work(_follow_all, _end_all), concurrent=True)
def submit_many(tx: Tx, call: Call) -> Result:
    specs = call.args["jobs"]
    new = [submitting.new_job(spec, call.caller, tx.now) for spec in specs]
    ids, repeats = submitting.submit(call.hub.jobs, tx, new)
    added = {id for n, id in enumerate(ids) if n not in repeats} if repeats else ()
    existing = sorted({ids[n] for n in repeats}.difference(added))
    return {"ids": ids, "existing": existing, "warnings": job_specs.warnings(call.hub, tx, *specs)}


@reads("job.get")
def get(db: Reader, call: Call) -> Result:
    job = table.get(db, call.args["id"])
    tried: dict[int, Any] = {row.attempt: row for row in table.earlier_attempts(db, job.id)}
    if job.attempt:
        tried.setdefault(job.attempt, job)
    attempts = [
        {key: getattr(each, key) for key in ("attempt", "state", "node", "error", "exit_code")}
        | {"started": iso(each.started), "ended": iso(each.ended)}
        for each in tried.values()
    ]
    return job.as_json() | {"attempts": attempts}


@answers("job.wait")
async def wait(call: Call) -> Result:
    return await _wait(call.hub, call.args["id"], call.args.get("timeout"))


async def _wait(hub: Parts, id: int, timeout: float | None) -> Result:
    job = await hub.store.wait(
        job_topic(id), lambda db: table.get(db, id), lambda job: job.is_final, timeout
    )
    return job.as_json()


@reads("job.list")
def list_jobs(db: Reader, call: Call) -> Result:
    return queries.listing(db, call.args, read_search(db, call.caller, call.args))


async def _see_it_end(call: Call, job: Result) -> Result:
    if job["state"] != "running":
        return job
    return await _wait(call.hub, job["id"], min(call.hub.node.settings["kill_grace"] + 5, 20))


@writes("job.cancel", finish=_see_it_end)
def cancel(tx: Tx, call: Call) -> Result:
    job = table.get(tx, call.args["id"])
    return call.hub.jobs.cancel(tx, job, call.caller.name).as_json()


def _guard_retry(db: Reader, call: Call) -> None:
    job = table.get(db, call.args["id"])
    if (job_type := call.hub.job_types.get(job.command)) and not job_type.internal:
        job_type.admit(call.caller, job.args)
    role = guarding_role(call.hub, job.role, job.command, job.args)
    call.caller.require(role, f"Retrying job {job.id}, as submitting it,")
    refuse_a_loop(call.caller.trail, "job", job.id)


@writes("job.retry", guard=_guard_retry, work=Work(_follow, _end))
def retry(tx: Tx, call: Call) -> Result:
    job = table.get(tx, call.args["id"])
    progress = progress_of(call.hub, tx, job)
    shown = call.hub.jobs.reopen(tx, job, call.caller).as_json()
    if progress and progress.finished:
        message = f"Job {job.id} starts over, and repeats {progress.finished}."
        shown["warnings"] = [advice.warning("starts_over", message, advice.cancel(job.id))]
    return shown


@answers("job.log")
async def log(call: Call) -> Result:
    return await call.hub.store.read(partial(_read_log, call))


def _read_log(call: Call, db: Reader) -> Result:
    args = call.args
    job = table.get(db, args["id"])
    attempt = args.get("attempt", job.attempt)
    if attempt > job.attempt:
        raise NotFound(f"Job {job.id} has no attempt {attempt}.", field="attempt")
    try:
        with open_log(call.hub, db, job, attempt) as whole:
            excerpt = logs.excerpt(
                whole,
                offset=args["offset"],
                tail=args.get("tail"),
                most=args["max_bytes"],
                finished=job.state != "running" or attempt < job.attempt,
                exact=args["base64"],
                hide_code=not call.caller.may("admin"),
            )
    except FileNotFoundError:
        excerpt = logs.Excerpt("", 0, 0, 0, found=False)
    shown = asdict(excerpt) | {"attempt": attempt, "state": job.state}
    if args["base64"]:
        shown["text"] = b64encode(excerpt.text.encode(errors="surrogateescape")).decode()
    return shown


@reads("job.why")
def why(db: Reader, call: Call) -> Result:
    found = explain(call.hub, db, table.get(db, call.args["id"]))
    return found.as_json() | {"cause": found.code}


@answers("job.types")
async def types(call: Call) -> Result:
    await call.hub.job_types.signatures.read_all()
    keys = ("name", "description", "kind", "role")
    offered = [each for each in call.hub.job_types.values() if not each.internal]
    offered = [each for each in offered if call.args["tasks"] or each.kind != "task"]
    items = [
        {key: getattr(each, key) for key in keys} | {"args": each.args or each.signature}
        for each in offered
    ]
    return page_of(items, call.args)
