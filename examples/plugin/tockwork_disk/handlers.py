"""disk.check starts a job, the job's end stores a reading, and disk.list shows the readings."""

from collections.abc import Sequence

from tockwork_disk.tables import readings
from tockwork_server.handlers import Call, Result, reads, writes
from tockwork_server.jobs.model import Job, NewJob
from tockwork_server.parts import Parts
from tockwork_server.store.paging import page
from tockwork_server.store.transaction import Reader, Row, Tx
from tockwork_server.times import iso


@writes("disk.check")
def check(tx: Tx, call: Call) -> Result:
    spec = {"command": "disk.measure", "args": {"path": call.args["path"]}}
    [job] = call.hub.jobs.enqueue(tx, [NewJob(spec, call.caller, origin="disk")])
    return {"job": job}


def on_jobs(hub: Parts, tx: Tx, jobs: Sequence[Job]) -> None:
    """This shares the transaction that ends the jobs, so no crash loses or doubles a reading."""
    done = [job for job in jobs if job.state == "succeeded"]
    rows = [{"path": job.args["path"], "free": job.result["free"], "time": tx.now} for job in done]
    tx.insert(readings, rows)


@reads("disk.list")
def list_readings(db: Reader, call: Call) -> Result:
    return page(db, readings.select(), readings.c.id, call.args, _shown, descending=True)


def _shown(row: Row) -> Result:
    return {"path": row.path, "free": row.free, "time": iso(row.time)}
