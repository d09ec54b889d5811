"""tockwork trigger, which is tockwork workflow trigger with Cylc's IDs."""

import click

from tockwork.errors import Invalid
from tockwork_cli.connecting import connect, fetch
from tockwork_cli.options import json_option
from tockwork_cli.shim.ids import read_ids
from tockwork_cli.workflow import steering


@click.command("trigger")
@click.argument("workflow")
@click.argument("ids", nargs=-1)
@json_option
@click.pass_context
def command(ctx: click.Context, workflow: str, ids: tuple[str, ...]) -> None:
    """Run a workflow's tasks now, given as WORKFLOW//POINT/TASK or WORKFLOW POINT/TASK.

    With no task, it runs those of the broadcasts to single cycles that were made since the
    workflow was paused.
    """
    target = read_ids([workflow, *ids])
    chosen = target.ids or _broadcast_to_since_pause(target.workflow)
    if not chosen:
        raise Invalid(
            "Name the tasks, as in WORKFLOW//POINT/TASK. Or pause the workflow, and broadcast to "
            "their cycle with -p."
        )
    ctx.invoke(steering.trigger, name=target.workflow, ids=chosen)


def _broadcast_to_since_pause(name: str) -> list[str]:
    hub = connect()
    if hub.call("workflow.get", name=name)["state"] != "paused":
        return []
    events = fetch(hub, "workflow.events", 1000, name=name, tasks=False, newest_first=True)["items"]
    pauses = [each["time"] for each in events if each["event"] in ("paused", "startup")]
    ids = (
        f"{each['point']}/{each['namespace']}"
        for each in fetch(hub, "broadcast.list", workflow=name)["items"]
        if each["point"] != "*" and pauses and each["time"] >= pauses[0]
    )
    return list(dict.fromkeys(ids))
