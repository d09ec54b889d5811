"""queue.*"""

from tockwork_server import events
from tockwork_server.handlers import Call, Result, reads, writes
from tockwork_server.jobs.queries import in_queue
from tockwork_server.store.paging import page_of
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.queue import queries


@writes("queue.put")
def put(tx: Tx, call: Call) -> Result:
    name, limit = call.args["name"], call.args["limit"]
    before = queries.stored_limit(tx, name)
    if before != limit:
        queries.set_limit(tx, name, limit)
        events.emit(tx, "queue.changed", name=name)
        call.hub.jobs.look_for_work(tx)
    news = {"changed": before != limit, "created": before is None}
    return {"name": name, "limit": limit, **in_queue(tx, name), **news}


@reads("queue.list")
def list_queues(db: Reader, call: Call) -> Result:
    return page_of(list(queries.usage(db).values()), call.args)
