"""tockwork broadcast, which is also a job's `cylc broadcast`. It is called often, so it loads little."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import click

from tockwork.errors import Invalid
from tockwork.wire import Result
from tockwork_cli.connecting import connect, fetch, print_page
from tockwork_cli.options import given, json_option, wants_json
from tockwork_cli.output import Columns, print_json, print_warnings, tell, time_at
from tockwork_cli.shim import no_effect
from tockwork_cli.shim.ids import read_ids
from tockwork_cli.text_files import label_of, read_text

_COLUMNS: Columns = {key: key for key in ("point", "namespace", "setting", "value", "by")}
_HISTORY: Columns = {"time": time_at("time"), "change": "change", **_COLUMNS}


def _many(*names: str, **more: Any) -> Callable[[Any], Any]:
    return click.option(*names, multiple=True, **more)


@click.command("broadcast")
@click.argument("workflow")
@_many("-p", "--point", "points", metavar="POINT", help="A cycle point, or '*' for all cycles.")
@_many("-n", "--namespace", "namespaces", metavar="NAME", help="A task, a family, or root.")
@_many("-s", "--set", "settings", metavar="SETTING=VALUE", help="A setting of [runtime].")
@_many("-F", "--set-file", "--file", metavar="FILE", help="Settings in a file, or in -.")
@_many("--env", metavar="NAME=TEXT", help="A variable whose value is never evaluated.")
@_many("-c", "--cancel", metavar="SETTING", help="Take one setting back.")
@_many("-G", "--cancel-file", metavar="FILE", help="Take a file's settings back.")
@click.option("-C", "--clear", is_flag=True, help="Take all back, or all of -p and -n.")
@click.option("-e", "--expire", metavar="POINT", help="Remove those of earlier cycles.")
@click.option("-d", "--display", is_flag=True, help="Show those in force.")
@click.option("-k", "--display-task", metavar="POINT/TASK", help="Show those that reach a task.")
@click.option("--history", is_flag=True, help="Show who set, cancelled or expired what.")
@click.option(
    "--format",
    type=click.Choice(["tree", "json", "raw"]),
    help="json is laid out as in Cylc, and raw is the same in Python.",
)
@click.option("-r", "--raw", is_flag=True, hidden=True)
@click.option(*no_effect.FLAGS, "-b", "--box", is_flag=True, hidden=True)
@click.option(*no_effect.WITH_A_VALUE, hidden=True)
@json_option
def command(workflow: str, points: Sequence[str], namespaces: Sequence[str], **asked: Any) -> None:
    """Override the settings of a workflow's tasks while it runs.

    Without -p and -n, a setting is for all cycles and all tasks.

    \b
    tockwork broadcast forecast -s '[environment]ANSWER=42'
    tockwork broadcast forecast -p 2030 -n model -s 'execution time limit=PT2H'
    tockwork broadcast forecast --cancel '[environment]ANSWER'
    """
    name, parts = read_ids([workflow])
    if parts:
        raise Invalid("Name the workflow alone. Give the point with -p, and the task with -n.")
    args = given(workflow=name, points=points, namespaces=namespaces)
    actions = {
        "put": asked["settings"] or asked["set_file"] or asked["env"],
        "cancel": asked["cancel"] or asked["cancel_file"],
        "clear": asked["clear"],
        "expire": asked["expire"],
        "list": asked["display"] or (asked["display_task"] and not asked["history"]),
        "history": asked["history"],
    }
    match [verb for verb, is_asked in actions.items() if is_asked]:
        case ["put"]:
            settings = (*_read(asked["set_file"]), *asked["settings"])
            _change("put", **given(settings=settings, env=_variables(asked["env"]) or None), **args)
        case ["cancel"]:
            _change("cancel", settings=[*_read(asked["cancel_file"]), *asked["cancel"]], **args)
        case ["clear"]:
            _change("clear", **args)
        case ["expire"] if not (points or namespaces):
            _change("expire", before=asked["expire"], **args)
        case ["expire"]:
            raise Invalid("--expire takes no -p or -n. For those, use --clear.")
        case [verb]:
            _show(
                verb, "raw" if asked["raw"] else asked["format"], id=asked["display_task"], **args
            )
        case _:
            raise Invalid(
                "Give one of --set, --cancel, --clear, --expire, --display and --history."
            )


def _variables(assignments: Sequence[str]) -> dict[str, str]:
    if not all("=" in each for each in assignments):
        raise Invalid("--env takes NAME=TEXT.")
    return dict(each.split("=", 1) for each in assignments)


def _read(files: Sequence[str]) -> list[str]:
    if not files:
        return []
    from tockwork_tasks.workflow.reader.overrides import assignments_in

    found = [each for file in files for each in assignments_in(read_text(file), label_of(file))]
    if not found:
        raise Invalid(f"{label_of(files[0])} holds no setting.")
    return found


def _change(verb: str, **args: Any) -> None:
    """In a job, the context's `obj` repeats the call while the Hub is away."""
    call = partial(connect().call, f"broadcast.{verb}", **args)
    patiently = click.get_current_context().obj
    result = patiently(call) if patiently else call()
    if wants_json():
        print_json(result)
        return
    heading, sign = ("Broadcast set:", "+") if verb == "put" else ("Broadcast cancelled:", "-")
    lines = [
        "{} [{point}/{namespace}] {setting}={value}".format(sign, **item)
        for item in result["items"]
    ]
    tell("\n".join([heading, *lines]) if lines else "Nothing was cancelled.")
    print_warnings(result)


def _show(verb: str, format: str | None, **args: Any) -> None:
    page = fetch(connect(), f"broadcast.{verb}", **args)
    if format in ("json", "raw"):
        shown = _nested(page) if verb == "list" else page
        show = print_json if format == "json" else click.echo
        show(shown)
    else:
        print_page(page, _COLUMNS if verb == "list" else _HISTORY, empty="No broadcasts.")


def _nested(page: Result) -> Result:
    from tockwork_tasks.workflow.reader.overrides import override_path, typed

    tree: Result = {}
    for item in page["items"]:
        path = override_path(item["setting"])
        branch = tree
        for key in (item["point"], item["namespace"], *path[:-1]):
            branch = branch.setdefault(key, {})
        value = typed(path, item["value"])
        branch[path[-1]] = list(value) if isinstance(value, tuple) else value
    return tree
