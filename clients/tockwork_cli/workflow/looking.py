"""The verbs that read."""

from typing import Any

import click

from tockwork.client import Client
from tockwork.errors import NotFound
from tockwork_cli.connecting import connect, fetch, print_page
from tockwork_cli.job_logs import show_log
from tockwork_cli.options import given, json_option, limit_option, wants_json
from tockwork_cli.output import Columns, print_fields, print_json, print_why, time_at
from tockwork_cli.workflow.words import counts, task_note
from tockwork_server.errors import did_you_mean, quoted

_RUN: Columns = {"state": "state", "run": "run", "started": time_at("started"), "tasks": counts}
_TASK: Columns = {"id": "id", "state": "state", "try": "try", "job": "job", "note": task_note}

_run_option = click.option("--run", type=int, metavar="N", help="An earlier run, by its number.")


@click.command("list")
@click.option("--state", help="Only those in this state.")
@limit_option
@json_option
def list_workflows(state: str | None, limit: int) -> None:
    """List the workflows on the Hub."""
    page = fetch(connect(), "workflow.list", limit, state=state)
    print_page(page, {"name": "name", **_RUN}, empty="There are no workflows.")


@click.command()
@click.argument("name")
@_run_option
@json_option
def get(name: str, run: int | None) -> None:
    """Show how a workflow stands."""
    workflow = connect().call("workflow.get", **given(name=name, run=run))
    if wants_json():
        print_json(workflow)
        return
    more = {key: key for key in ("reason", "mode", "node", "folder")}
    print_fields(workflow, {"name": "name", **_RUN, "ended": time_at("ended"), **more})


@click.command()
@click.argument("name")
@click.option("--state", help="Only those in this state.")
@click.option("--point", help="Only those of this cycle point.")
@click.option("--active", is_flag=True, default=None, help="Only those that are not done.")
@_run_option
@limit_option
@json_option
def tasks(limit: int, **args: Any) -> None:
    """List a workflow's task instances."""
    print_page(fetch(connect(), "workflow.tasks", limit, **args), _TASK, empty="There are none.")


@click.command()
@click.argument("name")
@click.argument("id", required=False)
@json_option
def why(**args: Any) -> None:
    """Say why a workflow, or a task of it, is not running."""
    print_why(connect().call("workflow.why", **given(**args)))


@click.command()
@click.argument("name")
@click.argument("id", required=False)
@click.option("--tasks", is_flag=True, default=None, help="The events of its tasks too.")
@click.option("--newest-first", is_flag=True, default=None, help="Turn the order round.")
@_run_option
@limit_option
@json_option
def events(limit: int, **args: Any) -> None:
    """List what happened to a workflow, or to a task of it."""
    columns: Columns = {"time": time_at("time"), "event": "event", "id": "id", "message": "message"}
    page = fetch(connect(), "workflow.events", limit, **args)
    print_page(page, columns, empty="Nothing has happened.")


@click.command()
@click.argument("name")
@click.argument("id")
@click.option("--tail", type=click.IntRange(min=0), metavar="N", help="Only the last lines.")
@click.option("-f", "--follow", is_flag=True, help="Go on until the job ends.")
@_run_option
@json_option
def log(name: str, id: str, tail: int | None, follow: bool, run: int | None) -> None:
    """Print what the latest job of a task has printed."""
    hub = connect()
    show_log(hub, _latest_job(hub, name, id, run), None, tail, follow)


def _latest_job(hub: Client, name: str, id: str, run: int | None) -> int:
    point, _, wanted = id.rpartition("/")
    items = hub.items(
        "workflow.tasks", **given(name=name, point=point or None, run=run), limit=1000
    )
    jobs: dict[str, int] = {task["name"]: task["job"] for task in items if task["job"]}
    if wanted not in jobs:
        raise NotFound(f"{quoted(id)} has had no job.{did_you_mean(wanted, jobs)}")
    return jobs[wanted]
