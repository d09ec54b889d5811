"""node.*"""

from collections import Counter
from urllib.parse import urlsplit

from tockwork_schemas import load_type
from tockwork_server import nodes
from tockwork_server.errors import Conflict
from tockwork_server.handlers import Call, Result, reads, writes
from tockwork_server.jobs import queries
from tockwork_server.registry import Registry
from tockwork_server.store.paging import page_of
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.times import iso
from tockwork_server.validation import Checker

_SETTINGS = Checker(load_type("node_settings"), noun="setting")


@reads("node.list")
def list_nodes(db: Reader, call: Call) -> Result:
    return page_of(list(_shown(db, call).values()), call.args)


def _vet_settings(call: Call) -> None:
    known = _SETTINGS.schema["properties"]
    given = call.args.get("settings", {}).items()
    values = {key: value for key, value in given if value is not None or key not in known}
    _SETTINGS.check(values, within="settings")


def _show_settings(db: Reader, call: Call) -> Result | None:
    if call.args.get("settings"):
        return None
    name = call.args.get("name", call.hub.node.name)
    known = {node.name: node for node in [*_standbys(db, call), *nodes.read_all(db)]}
    return (known.get(name) or nodes.get(db, name)).settings


@writes("node.settings", vet=_vet_settings, look=_show_settings)
def settings(tx: Tx, call: Call) -> Result:
    node = _named(tx, call)
    merged = node.overrides | call.args.get("settings", {})
    overrides = {key: value for key, value in merged.items() if value is not None}
    if overrides != node.overrides:
        call.hub.node.override(tx, node.name, overrides)
    return node._replace(overrides=overrides).settings


@writes("node.stop")
def stop(tx: Tx, call: Call) -> Result:
    node = _named(tx, call)
    if node.state == "down":
        raise Conflict(f"The node {node.name!r} is down already.", field="name")
    how = "forced" if call.args["force"] or node.stop == "forced" else "graceful"
    nodes.change(tx, node.name, stop=how, state="stopping")
    return _shown(tx, call)[node.name]


@writes("node.condemn")
def condemn(tx: Tx, call: Call) -> Result:
    return _set_condemned(tx, call, "forced" if call.args["force"] else "graceful")


@writes("node.restore")
def restore(tx: Tx, call: Call) -> Result:
    node = _named(tx, call)
    if not node.condemned and node.name in _condemned_by_settings(tx, call):
        raise Conflict(
            f"The node {node.name!r} is condemned in global.cylc. Take it out of 'condemned' there.",
            field="name",
        )
    return _set_condemned(tx, call, None)


@writes("node.forget")
def forget(tx: Tx, call: Call) -> Result:
    node = _named(tx, call)
    if node.state != "down":
        raise Conflict(
            f"The node {node.name!r} is {node.state}. Only one that is down can be given up.",
            field="name",
        )
    shown = _shown(tx, call)[node.name]
    call.hub.orphans.give_up(tx, node, call.caller.name)
    return shown | {"running": 0, "lost_at": None}


def _set_condemned(tx: Tx, call: Call, how: str | None) -> Result:
    node = _named(tx, call)
    if node.condemned != how:
        nodes.change(tx, node.name, condemned=how)
    return _shown(tx, call)[node.name]


def _named(db: Reader, call: Call) -> nodes.NodeRow:
    name = call.args.get("name", call.hub.node.name)
    if any(node.name == name for node in _standbys(db, call)):
        raise Conflict(
            f"The node {name!r} stands by, and cannot be steered until it takes over. "
            "To stop it, send it SIGTERM or press Ctrl-C.",
            field="name",
        )
    return nodes.get(db, name)


def _standbys(db: Reader, call: Call) -> list[nodes.NodeRow]:
    """One that has the name of a running node, or of another standby, is called NAME:PORT."""
    running = {node.id: node for node in nodes.read_all(db) if node.state != "down"}
    introduced = (nodes.NodeRow(**each) for each in call.hub.home.standbys())
    standbys = [node for node in introduced if node.id not in running]  # or it has just taken over
    uses = Counter(node.name for node in [*running.values(), *standbys])
    return [
        node._replace(name=f"{node.name}:{urlsplit(node.url or '').port}")
        if uses[node.name] > 1
        else node
        for node in standbys
    ]


def _condemned_by_settings(db: Reader, call: Call) -> dict[str, str]:
    found = (each.condemned(db) for each in call.hub.service(Registry).namespaces if each.condemned)
    return {name: how for each in found for name, how in each.items()}


def _shown(db: Reader, call: Call) -> dict[str, Result]:
    known, used = [*nodes.read_all(db), *_standbys(db, call)], queries.slots_used(db)
    condemned = _condemned_by_settings(db, call)
    takeover = call.hub.node.took_over
    firing, master = nodes.holder(known, "run_schedules"), nodes.holder(known, "master")
    return {
        node.name: {
            "name": node.name,
            "state": node.state,
            "host": node.host,
            "url": node.url,
            "started": iso(node.started),
            "heard": iso(node.heard),
            "lost_at": iso(node.expires) if node.is_silent else None,
            "slots": node.settings["slots"],
            "running": used[node.name],
            "overloaded": node.strain,
            "fires": node is firing,
            "master": node is master,
            "condemned": nodes.harshest(node.condemned, condemned.get(node.name)),
            "condemned_in_file": node.name in condemned,
            "settings": node.settings,
            "readings": call.hub.node.readings_of(node),
        }
        | ({"took_over": takeover.as_json()} if takeover and node.id == call.hub.node.id else {})
        for node in known
    }
