"""node.*"""

from collections import Counter

from tockwork_schemas import load_type
from tockwork_server import nodes
from tockwork_server.errors import Conflict
from tockwork_server.handlers import Call, Result, reads, writes
from tockwork_server.jobs import queries
from tockwork_server.store.paging import page_of
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.times import iso
from tockwork_server.validation import Checker

_SETTINGS = Checker(load_type("node_settings"), noun="setting")


@reads("node.list")
def list_nodes(db: Reader, call: Call) -> Result:
    return page_of(list(_shown(db).values()), call.args)


def _vet_settings(call: Call) -> None:
    known = _SETTINGS.schema["properties"]
    given = call.args.get("settings", {}).items()
    values = {key: value for key, value in given if value is not None or key not in known}
    _SETTINGS.check(values, within="settings")


@writes("node.settings", vet=_vet_settings)
def settings(tx: Tx, call: Call) -> Result:
    node = nodes.get(tx, call.args.get("name", call.hub.node.name))
    merged = node.overrides | call.args.get("settings", {})
    overrides = {key: value for key, value in merged.items() if value is not None}
    if overrides != node.overrides:
        call.hub.node.override(tx, node.name, overrides)
    return node._replace(overrides=overrides).settings


@writes("node.stop")
def stop(tx: Tx, call: Call) -> Result:
    node = nodes.get(tx, call.args["name"])
    if node.state == "down":
        raise Conflict(f"The node {node.name!r} is down already.", field="name")
    how = "forced" if call.args["force"] or node.stop == "forced" else "graceful"
    nodes.change(tx, node.name, stop=how, state="stopping")
    return _shown(tx)[node.name]


def _shown(db: Reader) -> dict[str, Result]:
    used = Counter(job.node for job in queries.running(db) if job.holds_slot)
    firing = nodes.firing_node(db)
    return {
        node.name: {
            "name": node.name,
            "state": node.state,
            "host": node.host,
            "url": node.url,
            "started": iso(node.started),
            "slots": node.settings["slots"],
            "running": used[node.name],
            "fires": node.name == firing,
        }
        for node in nodes.read_all(db)
    }
