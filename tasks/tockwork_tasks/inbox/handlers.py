"""inbox.* and notifier.*"""

from tockwork_server.errors import Invalid
from tockwork_server.handlers import Call, Result, answers, reads, writes
from tockwork_server.notices import inbox
from tockwork_server.store.paging import page_of
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.inbox import audience, queries


@reads("inbox.list")
def list_notices(db: Reader, call: Call) -> Result:
    return queries.listing(db, call.args) | {"unread": inbox.count_unread(db)}


def _vet_ack(call: Call) -> None:
    if ("ids" in call.args) == call.args["all"]:
        raise Invalid("Give either the notices' 'ids' or 'all': true, and not both.", field="ids")


@writes("inbox.ack", vet=_vet_ack)
def acknowledge(tx: Tx, call: Call) -> Result:
    count = inbox.acknowledge(tx, call.args.get("ids"))
    return {"acknowledged": count, "unread": inbox.count_unread(tx), "changed": count > 0}


@answers("notifier.list")
async def list_notifiers(call: Call) -> Result:
    names = call.hub.shared.notifiers if call.args["all"] else audience.reachable(call.hub)
    return page_of([{"name": name} for name in names], call.args)
