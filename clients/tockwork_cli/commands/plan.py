"""tockwork plan"""

import click

from tockwork.errors import TockworkError
from tockwork_cli.connecting import fetch, print_page
from tockwork_cli.options import json_option, limit_option
from tockwork_cli.output import Columns, print_json, print_result, time_at
from tockwork_cli.plans.files import PlanFile
from tockwork_cli.plans.following import exit_unless_succeeded, follow, see_through, sum_up
from tockwork_cli.plans.leftovers import tell_what_is_left
from tockwork_cli.temporary import some_hub
from tockwork_tasks.plan.model import effect_of

_STORED: Columns = {
    "name": "name",
    "steps": "total",
    "role": "role",
    "updated": time_at("updated"),
    "description": "description",
}
_RUNS: Columns = {
    "id": "id",
    "plan": "name",
    "state": "state",
    "steps": lambda run: f"{run['done']}/{run['total']}",
    "started": time_at("created"),
    "error": lambda run: run["error"] and run["error"][:100],
}


@click.group("plan")
def command() -> None:
    """Stored plans, and the runs of plans. `tockwork run` starts one."""


@command.command("list")
@limit_option
@json_option
def list_plans(limit: int) -> None:
    """List the stored plans."""
    with some_hub() as hub:
        print_page(fetch(hub, "plan.list", limit), _STORED, empty="No plan is stored.")


@command.command()
@click.argument("name")
@click.argument("path", metavar="FILE")
@json_option
def put(name: str, path: str) -> None:
    """Store the plan in FILE under a name."""
    file = PlanFile(path)
    with some_hub() as hub:
        try:
            stored = hub.call("plan.put", name=name, plan=file.plan)
        except TockworkError as error:
            raise file.with_lines(error) from None
    print_result(stored, f"The plan {name!r} was {effect_of(stored)}.")


@command.command()
@click.argument("which", metavar="ID|NAME")
@click.option("--stored", is_flag=True, help="Take a number for a stored plan's name.")
@json_option
def get(which: str, stored: bool) -> None:
    """Show a run by its id, or print a stored plan."""
    with some_hub() as hub:
        if which.isdecimal() and len(which) < 16 and not stored:
            sum_up(follow(hub, int(which), to_the_end=False))
        else:
            print_json(hub.call("plan.source", name=which)["plan"])


@command.command()
@click.argument("name", required=False)
@click.option("--state", help="Only those that are running, succeeded, failed or cancelled.")
@limit_option
@json_option
def runs(name: str | None, state: str | None, limit: int) -> None:
    """List the runs, newest first: all, or those of one stored plan."""
    with some_hub() as hub:
        page = fetch(hub, "plan.history", limit, name=name, state=state)
    print_page(page, _RUNS, empty="No plan has run.")


@command.command()
@click.argument("id", type=int)
@json_option
def resume(id: int) -> None:
    """Go on with a failed or cancelled run, from the step that stopped it."""
    with some_hub() as hub:
        hub.call("plan.resume", id=id)
        run = see_through(hub, id)
        tell_what_is_left(hub, run)
    exit_unless_succeeded(run)


@command.command()
@click.argument("id", type=int)
@json_option
def cancel(id: int) -> None:
    """Stop a run before its next step. The jobs that it submitted go on."""
    with some_hub() as hub:
        run = hub.call("plan.cancel", id=id)
    print_result(run, f"Run {id} is {run['state']}.")


@command.command()
@click.argument("name")
@json_option
def delete(name: str) -> None:
    """Delete a stored plan."""
    with some_hub() as hub:
        stored = hub.call("plan.delete", name=name)
    print_result(stored, f"The plan {name!r} was deleted.")
