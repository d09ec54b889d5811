"""queue.*"""

from tockwork_server import events
from tockwork_server.errors import Invalid
from tockwork_server.handlers import Call, Result, reads, writes
from tockwork_server.jobs.queries import in_queue
from tockwork_server.jobs.rates import SLOWEST
from tockwork_server.store.paging import page_of
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.queue import queries


def _vet(call: Call) -> None:
    if not call.args.keys() & queries.UNBOUNDED:
        raise Invalid("Give the queue a limit, a rate or both. 0 is none.", field="limit")
    if 0 < call.args.get("rate", 0) < SLOWEST:
        raise Invalid(f"'rate' must be at least {SLOWEST:g}, or 0 for none.", field="rate")


@writes("queue.put", vet=_vet)
def put(tx: Tx, call: Call) -> Result:
    name = call.args["name"]
    before = queries.stored(tx, name)
    bounds = {key: call.args.get(key, old) for key, old in (before or queries.UNBOUNDED).items()}
    if before != bounds:
        queries.store(tx, name, bounds)
        if before and before["rate"] and bounds["rate"]:  # it counts from the last start
            queries.put_off_next_start(tx, name, 1 / bounds["rate"] - 1 / before["rate"])
        events.emit(tx, "queue.changed", name=name)
        call.hub.jobs.look_for_work(tx)
    news = {"changed": before != bounds, "created": before is None}
    return {"name": name, **bounds, **in_queue(tx, name), **news}


@reads("queue.list")
def list_queues(db: Reader, call: Call) -> Result:
    return page_of(list(queries.usage(db).values()), call.args)
