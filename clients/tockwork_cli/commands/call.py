"""tockwork call"""

from collections.abc import Sequence
from typing import Any

import click

from tockwork.client import Client
from tockwork.errors import Invalid
from tockwork_cli.connecting import connect
from tockwork_cli.job_arguments import with_pairs
from tockwork_cli.options import json_object, json_option
from tockwork_cli.output import print_json
from tockwork_server.advice import Action

_ANY_JSON: dict[str, Any] = {"type": []}  # reads a value as JSON if it is that, and else as text


@click.command("call")
@click.argument("task")
@click.argument("words", metavar="[KEY=VALUE... | ARGS_JSON]", nargs=-1)
@click.option("--propose", "reason", metavar="REASON", help="Ask an admin to approve the call.")
@json_option
def command(task: str, words: tuple[str, ...], reason: str | None) -> None:
    """Call any task, and print its result as JSON.

    A KEY with a dot names a part of an object. ARGS_JSON is an object, or - to read one from standard
    input. With --json, a refusal is printed as JSON too.

    \b
    tockwork call clockwork.preview rule='0 2 * * *' count=3
    """
    hub = connect()
    is_json = len(words) == 1 and ("=" not in words[0] or "{" in words[0].partition("=")[0])
    args = json_object(words[0], "ARGS_JSON") if is_json else _read_pairs(hub, task, words)
    call = Action(reason or "", task, args)
    call = call if reason is None else call.as_proposal()
    print_json(hub.call(call.task, **call.args))


def _read_pairs(hub: Client, task: str, pairs: Sequence[str]) -> dict[str, Any]:
    methods = hub.call("rpc.discover")["methods"] if pairs else []
    params = (param for each in methods if each["name"] == task for param in each["params"])
    declared = {pair.partition("=")[0]: _ANY_JSON for pair in pairs}
    declared |= {param["name"]: param["schema"] for param in params}
    args: dict[str, Any] = {}
    for path, value in with_pairs({}, pairs, declared).items():
        *parents, key = path.split(".")
        part: Any = args
        for parent in parents:
            part = part.setdefault(parent, {}) if isinstance(part, dict) else part
        if not isinstance(part, dict) or key in part:
            raise Invalid(f"{path!r} is given twice: whole, and in parts.", field=path)
        part[key] = value
    return args
