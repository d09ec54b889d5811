"""The commands with which a job steers its workflow."""

import uuid
from typing import Any

from tockwork.client import Client
from tockwork.errors import Invalid, NotFound
from tockwork_cli.options import given
from tockwork_cli.output import print_warnings, say
from tockwork_cli.shim.ids import read_ids
from tockwork_cli.shim.parser import Parser
from tockwork_cli.waiting import patiently

_IDS = "WORKFLOW//POINT/TASK ..."


def trigger(argv: list[str]) -> None:
    _, args = _with_flows("trigger").parse_args(argv)
    _on_tasks("trigger", args, idempotency_key=uuid.uuid4().hex)


def hold(argv: list[str]) -> None:
    parser = Parser("hold", _IDS)
    parser.add_option("--after", metavar="POINT")
    options, args = parser.parse_args(argv)
    if options.after:
        _on_workflow("hold", args, after=options.after)
    else:
        _on_tasks("hold", args)


def release(argv: list[str]) -> None:
    parser = Parser("release", _IDS)
    parser.add_option("--all", action="store_true")
    options, args = parser.parse_args(argv)
    if options.all:
        _on_workflow("release", args, all=True)
    else:
        _on_tasks("release", args)


def kill(argv: list[str]) -> None:
    _on_tasks("kill", Parser("kill", _IDS).parse_args(argv)[1])


def remove(argv: list[str]) -> None:
    _on_tasks("remove", _with_flows("remove").parse_args(argv)[1])


def set_outputs(argv: list[str]) -> None:
    parser = _with_flows("set")
    parser.add_option("-o", "--out", "--output", action="append")
    parser.add_option("-p", "--pre", "--prerequisite", action="append")
    options, args = parser.parse_args(argv)
    _on_tasks("set", args, outputs=_items(options.out), prerequisites=_items(options.pre))


def pause(argv: list[str]) -> None:
    _on_workflow("pause", Parser("pause", "WORKFLOW").parse_args(argv)[1])


def play(argv: list[str]) -> None:
    args = Parser("play", "WORKFLOW").parse_args(argv)[1]
    _on_workflow("play", args, idempotency_key=uuid.uuid4().hex)


def reload(argv: list[str]) -> None:
    _on_workflow("reload", Parser("reload", "WORKFLOW").parse_args(argv)[1])


def stop(argv: list[str]) -> None:
    parser = Parser("stop", "WORKFLOW[//POINT[/TASK]]")
    parser.add_option("-k", "--kill", dest="mode", action="store_const", const="kill")
    parser.add_option("-n", "--now", dest="mode", action="store_const", const="now")
    parser.ignore("--max-polls", "--interval")
    options, args = parser.parse_args(argv)
    name, parts = read_ids(args)
    if len(parts) > 1:
        raise Invalid("A workflow can stop after one cycle point or one task, and not several.")
    _call("stop", name, mode=options.mode, after=parts[0] if parts else None)


def ext_trigger(argv: list[str]) -> None:
    parser = Parser("ext-trigger", "WORKFLOW MESSAGE ID")
    parser.ignore("--max-tries", "--retry-interval")
    args = parser.parse_args(argv)[1]
    if len(args) != 3:
        parser.error("Give the workflow, the message and the trigger's id.")
    key = uuid.uuid4().hex
    _on_workflow("ext_trigger", args[:1], message=args[1], id=args[2], idempotency_key=key)


def _with_flows(command: str) -> Parser:
    """A run is one flow, so that is the only one that a command can name."""
    parser = Parser(command, _IDS)
    parser.add_option("--flow", choices=("1", "all"))
    return parser


def _items(values: list[str] | None) -> tuple[str, ...]:
    return tuple(item.strip() for value in values or () for item in value.split(","))


def _on_tasks(verb: str, args: list[str], **more: Any) -> None:
    """As in Cylc, an id that matches nothing does not fail the job."""
    target = read_ids(args)
    if not target.parts:
        raise Invalid(f'Name the tasks to {verb}, as in "$CYLC_WORKFLOW_ID//POINT/TASK".')
    ids = target.ids
    while ids:
        try:
            _call(verb, target.workflow, ids=ids, **more)
            return
        except NotFound as error:
            if (unmatched := error.data.get("unmatched")) not in ids:
                raise
            say(f"Warning: {error}")
            ids = [id for id in ids if id != unmatched]


def _on_workflow(verb: str, args: list[str], **more: Any) -> None:
    name, parts = read_ids(args)
    if parts:
        raise Invalid("Name the workflow alone, without points or tasks.")
    _call(verb, name, **more)


def _call(verb: str, name: str, **args: Any) -> None:
    """Each call here is safe to repeat, or carries a key that makes it so."""
    with Client() as hub:
        print_warnings(patiently(lambda: hub.call(f"workflow.{verb}", name=name, **given(**args))))
    print("Done")
