"""token.*"""

from tockwork_server import nodes, tokens
from tockwork_server.errors import Conflict, NotFound, did_you_mean, quoted
from tockwork_server.handlers import Call, Result, reads, writes
from tockwork_server.parts import Parts
from tockwork_server.roles import Caller
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.token import queries


@writes("token.create")
def create(tx: Tx, call: Call) -> Result:
    name, role = call.args["name"], call.args["role"]
    if name.partition("@")[0] == tokens.OWNER:
        raise Conflict(f"The name {name!r} is kept for the owner. Choose another.", field="name")
    if "//" in name:
        raise Conflict("Names with // are kept for jobs' tokens. Choose another.", field="name")
    if (taken := queries.latest(tx, name)) and taken.revoked is None:
        raise Conflict(
            f"A token is named {name!r} already. Choose another name, or revoke that one.",
            field="name",
        )
    secret = tokens.new_secret()
    call.hub.tokens.add(tx, Caller(name, role), secret)
    return {"name": name, "role": role, "token": secret}


@reads("token.list")
def list_tokens(db: Reader, call: Call) -> Result:
    return queries.listing(db, call.args)


@writes("token.revoke")
def revoke(tx: Tx, call: Call) -> Result:
    name = call.args["name"]
    found = queries.latest(tx, name)
    if found is None:
        hint = did_you_mean(name, queries.live_names(tx))
        raise NotFound(f"No token is named {quoted(name)}.{hint}", field="name")
    if name in _owners_at_work(call.hub, tx):
        raise Conflict(
            f"{name!r} is the owner's token, and without it the owner would be locked out. To "
            "replace it, delete the file 'token' in the base folder and restart the Hub.",
            field="name",
        )
    return queries.as_json(found) | {"changed": call.hub.tokens.revoke(tx, name)}


def _owners_at_work(hub: Parts, db: Reader) -> set[str]:
    """A node that is down makes itself a new token when it starts, so its old one may go."""
    running = [node.name for node in nodes.read_all(db) if node.state != "down"]
    return {hub.node.owner_of(name) for name in [hub.node.name, *running]}
