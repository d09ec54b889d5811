"""tockwork export"""

from collections.abc import Iterator
from typing import Any

import click

from tockwork.client import Client
from tockwork.wire import Result
from tockwork_cli.output import print_json, say
from tockwork_cli.temporary import some_hub
from tockwork_schemas import load_type
from tockwork_server.errors import Forbidden
from tockwork_tasks.plan.model import MOST_STEPS, literal_step

_ALWAYS = ("name", "rule", "zone", "anchor", "command", "while_busy", "missed", "at_most", "jitter")


@click.command("export")
@click.option("--name", help="What owns its contents if it is applied. By default from the node.")
def command(name: str | None) -> None:
    """Print a plan that rebuilds the queues, plans, workflows and schedules.

    One-time schedules that have fired are left out. tockwork.toml is not part of it.

    \b
    tockwork export > everything.json
    tockwork apply everything.json --home /another/folder
    """
    with some_hub() as hub:
        name = name or f"export of {hub.call('clockwork.status')['node']}"
        steps = list(_steps(hub))
    if len(steps) > MOST_STEPS:
        say(f"Warning: a plan has at most {MOST_STEPS:,} steps. Split this one to run it.")
    print_json({"name": name, "steps": steps})


def _steps(hub: Client) -> Iterator[dict[str, Any]]:
    for queue in hub.items("queue.list", limit=1000):
        if bounds := {key: queue[key] for key in ("limit", "rate") if queue[key]}:
            yield literal_step("queue.put", {"name": queue["name"], **bounds})
    for kind in ("plan", "workflow"):
        for each in hub.items(f"{kind}.list", limit=1000):
            args = hub.call(f"{kind}.source", name=each["name"])
            role = args.pop("role")
            yield _put(kind, args, role)
    for schedule in hub.items("clockwork.list", limit=1000):
        if _is_past_reminder(hub, schedule):
            say(f"Warning: {schedule['name']!r} is left out: its time passed while it was paused.")
        elif not schedule["finished"]:
            yield from _schedule_steps(schedule)


def _is_past_reminder(hub: Client, schedule: Result) -> bool:
    """It is still to be sent, but no put takes a time in the past."""
    if schedule["finished"] or not (schedule["once"] and schedule["paused"]):
        return False
    timing = {key: schedule[key] for key in ("rule", "zone", "anchor")}
    return not hub.call("clockwork.preview", **timing, after=schedule["now"])["times"]


def _put(kind: str, args: dict[str, Any], role: str) -> dict[str, Any]:
    """What an operator stored must not gain the rights of the admin who runs the export."""
    return literal_step(f"{kind}.put", args) | ({} if role == "admin" else {"role": role})


def _schedule_steps(schedule: Result) -> Iterator[dict[str, Any]]:
    from tockwork_tasks.clockwork.model import WATCHING

    if schedule.get("hidden"):
        name, role = schedule["name"], schedule["role"]
        raise Forbidden(
            f"Exporting the schedule {name!r} needs the {role} role, as storing it did."
        )
    args = {key: schedule[key] for key in _ALWAYS}
    options = load_type("job_spec")["properties"]
    defaults = {**{key: options[key].get("default") for key in options}, **WATCHING, "skips": []}
    args |= {key: schedule[key] for key, usual in defaults.items() if schedule[key] != usual}
    until = schedule["paused_until"]
    if schedule["paused"] and not until:
        args["paused"] = True
    yield _put("clockwork", args, schedule["role"])
    if until:  # which may have passed by the time that the plan is run
        pause = literal_step("clockwork.pause", {"name": schedule["name"], "until": until})
        yield pause | {"continue_on_error": True}
