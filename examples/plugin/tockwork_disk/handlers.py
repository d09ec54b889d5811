"""disk.check starts a job, the job's end stores a reading, and disk.list shows the readings."""

from tockwork_disk.tables import readings
from tockwork_server.handlers import Call, Result, reads, writes
from tockwork_server.jobs import submit
from tockwork_server.jobs.model import Job
from tockwork_server.parts import Parts
from tockwork_server.store.paging import page
from tockwork_server.store.transaction import Reader, Row, Tx
from tockwork_server.times import iso


@writes("disk.check")
def check(tx: Tx, call: Call) -> Result:
    spec = {"command": "disk.measure", "args": {"path": call.args["path"]}}
    return {"job": submit.enqueue(call.hub, tx, call.caller, spec, origin="disk").id}


def job_ended(hub: Parts, tx: Tx, job: Job) -> None:
    """This shares the transaction that ends the job, so no crash loses or doubles a reading."""
    if job.state == "succeeded":
        reading = {"path": job.args["path"], "free": job.result["free"], "time": tx.now}
        tx.run(readings.insert(), reading)


@reads("disk.list")
def list_readings(db: Reader, call: Call) -> Result:
    return page(db, readings.select(), readings.c.id, call.args, _shown, descending=True)


def _shown(row: Row) -> Result:
    return {"path": row.path, "free": row.free, "time": iso(row.time)}
