"""The commands that steer a workflow, but for play and trigger."""

import time
import uuid
from typing import Any

from tockwork.errors import Conflict, Invalid, NotFound
from tockwork.wire import Result
from tockwork_cli.output import print_warnings, say
from tockwork_cli.shim.calls import call, target_of, workflow_alone
from tockwork_cli.shim.ids import Target
from tockwork_cli.shim.parser import ONLY_FLOW, Parser
from tockwork_cli.workflow.words import UNDER_WAY
from tockwork_server.errors import quoted

IDS = "WORKFLOW//POINT/TASK ..."
POLL_SECONDS = 0.5


def hold(argv: list[str]) -> None:
    parser = Parser("hold", IDS)
    parser.add_option("--after", metavar="POINT")
    options, args = parser.parse_args(argv)
    if options.after:
        _on_workflow("hold", args, after=options.after)
    else:
        _on_tasks("hold", args)


def release(argv: list[str]) -> None:
    parser = Parser("release", IDS)
    parser.add_option("--all", action="store_true")
    options, args = parser.parse_args(argv)
    if options.all:
        _on_workflow("release", args, all=True)
    else:
        _on_tasks("release", args)


def kill(argv: list[str]) -> None:
    _on_tasks("kill", Parser("kill", IDS).parse_args(argv)[1])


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


def reload(argv: list[str]) -> None:
    parser = Parser("reload", "WORKFLOW")
    parser.add_option("-g", "--global", action="store_true", help="Every reload reads global.cylc.")
    _on_workflow("reload", parser.parse_args(argv)[1])


def stop(argv: list[str]) -> None:
    parser = Parser("stop", "WORKFLOW[//POINT[/TASK]]")
    parser.add_option("-k", "--kill", dest="mode", action="store_const", const="kill")
    parser.add_option("-n", "--now", dest="mode", action="store_const", const="now")
    parser.add_option("-w", "--wall-clock", metavar="TIME", help="Stop then, in ISO 8601.")
    parser.add_option("--max-polls", type="int", default=0, help="Wait until it has stopped.")
    parser.add_option("--interval", type="int", default=60, metavar="SECONDS")
    parser.add_flows()
    options, args = parser.parse_args(argv)
    name, parts = target_of(args)
    if len(parts) > 1:
        raise Invalid("A workflow can stop after one cycle point or one task, and not several.")
    at = options.wall_clock and _in_utc(options.wall_clock)
    _report(call("stop", name, mode=options.mode, after=parts[0] if parts else None, at=at))
    if options.max_polls > 0:
        _await_end(name, options.max_polls * options.interval)


def _in_utc(text: str) -> str:
    """Of any ISO 8601 form. One without a zone is in this shell's."""
    from metomi.isodatetime.parsers import TimePointParser

    try:
        point = TimePointParser().parse(text)  # type: ignore[no-untyped-call]
        return str(point.to_utc().strftime("%Y-%m-%dT%H:%M:%SZ"))
    except ValueError:
        raise Invalid(f"{quoted(text)} is no time in ISO 8601, such as 20300101T1800Z.") from None


def _await_end(name: str, seconds: int) -> None:
    """It looks more often than Cylc would, and gives up as late."""
    deadline = time.monotonic() + seconds
    while call("get", name)["state"] in UNDER_WAY:
        if time.monotonic() >= deadline:
            raise Conflict(f"{name} has not stopped after {seconds} s.")
        time.sleep(POLL_SECONDS)


def ext_trigger(argv: list[str]) -> None:
    parser = Parser("ext-trigger", "WORKFLOW MESSAGE ID")
    parser.ignore("--max-tries", "--retry-interval")
    args = parser.parse_args(argv)[1]
    if len(args) != 3:
        parser.error("Give the workflow, the message and the trigger's id.")
    key = uuid.uuid4().hex
    _on_workflow("ext_trigger", args[:1], message=args[1], id=args[2], idempotency_key=key)


def target_with_tasks(verb: str, args: list[str]) -> Target:
    target = target_of(args)
    if not target.parts:
        raise Invalid(f"Name the tasks to {verb}, as in WORKFLOW//POINT/TASK.")
    return target


def on_matching(verb: str, name: str, ids: list[str], **more: Any) -> Result:
    """As in Cylc, an id that matches nothing gets a warning, and does not fail the command."""
    while ids:
        try:
            return call(verb, name, ids=ids, **more)
        except NotFound as error:
            if (unmatched := error.data.get("unmatched")) not in ids:
                raise
            say(f"Warning: {error}")
            ids = [id for id in ids if id != unmatched]
    return {"ids": []}


def _with_flows(command: str) -> Parser:
    parser = Parser(command, IDS)
    parser.add_flows(*ONLY_FLOW)
    return parser


def _items(values: list[str] | None) -> tuple[str, ...]:
    return tuple(item.strip() for value in values or () for item in value.split(","))


def _on_tasks(verb: str, args: list[str], **more: Any) -> None:
    target = target_with_tasks(verb, args)
    _report(on_matching(verb, target.workflow, target.ids, **more))


def _on_workflow(verb: str, args: list[str], **more: Any) -> None:
    _report(call(verb, workflow_alone(args), **more))


def _report(result: Result) -> None:
    print_warnings(result)
    print("Done")
