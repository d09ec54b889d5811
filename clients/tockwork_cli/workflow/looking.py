"""The verbs that read."""

from typing import Any

import click

from tockwork.client import Client
from tockwork.errors import Invalid, NotFound
from tockwork_cli.connecting import connect, fetch, print_page
from tockwork_cli.job_logs import show_log
from tockwork_cli.options import given, json_option, limit_option, wants_json
from tockwork_cli.output import Columns, print_fields, print_json, print_why, time_at
from tockwork_cli.workflow.words import counts, run_time, task_note
from tockwork_server.errors import did_you_mean, quoted

_RUN: Columns = {"state": "state", "run": "run", "started": time_at("started"), "tasks": counts}
_TASK: Columns = {
    **{key: key for key in ("id", "state", "try", "job")},
    "started": time_at("started"),
    "took": run_time,
    "note": task_note,
}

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
    ends: Columns = {"stops at": time_at("stop_at")} if "stop_at" in workflow else {}
    print_fields(workflow, {"name": "name", **_RUN, **ends, "ended": time_at("ended"), **more})


@click.command()
@click.argument("name")
@click.option("--state", help="Only those in this state.")
@click.option("--point", help="Only those of this cycle point, or glob.")
@click.option("--task", help="Only those of this task, family or glob.")
@click.option("--newest-first", is_flag=True, default=None, help="Turn the order round.")
@click.option("--active", is_flag=True, default=None, help="Only those that are not done.")
@_run_option
@limit_option
@json_option
def tasks(limit: int, **args: Any) -> None:
    """List a workflow's task instances. With --task, it compares one's run times across cycles."""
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
    print_page(page, columns, empty="No event is on record.")


@click.command()
@click.argument("name")
@click.argument("id")
@click.option("--tail", type=click.IntRange(min=0), metavar="N", help="Only the last lines.")
@click.option("-f", "--follow", is_flag=True, help="Go on until the job ends.")
@_run_option
@json_option
def log(name: str, id: str, tail: int | None, follow: bool, run: int | None) -> None:
    """Print what a task's latest job has printed, or with POINT/TASK/01 its first."""
    hub = connect()
    show_log(hub, _job_of(hub, name, id, run), None, tail, follow)


def _job_of(hub: Client, name: str, id: str, run: int | None) -> int:
    """The job that TASK, POINT/TASK or POINT/TASK/SUBMIT stands for."""
    parts = id.split("/", 2)
    point, wanted = (parts[0], parts[1]) if parts[1:] else (None, id)
    submit = parts[2] if parts[2:] else "NN"
    where = given(name=name, run=run)
    items = hub.items("workflow.tasks", **where, **given(point=point), limit=1000)
    tasks = {task["name"]: task for task in items if task["job"]}
    if wanted not in tasks:
        raise NotFound(f"No job is on record for {quoted(id)}.{did_you_mean(wanted, tasks)}")
    task = tasks[wanted]
    if submit == "NN":
        return int(task["job"])
    if not submit.isdecimal():
        raise Invalid(f"{quoted(submit)} is not a submit number, such as 01, or NN.")
    events = hub.items("workflow.events", **where, id=task["id"], limit=1000)
    jobs = {each["submit"]: each["job"] for each in events if each["job"]}
    if (job := (jobs | {task["submits"]: task["job"]}).get(int(submit[:18]))) is None:
        raise NotFound(
            f"No job is on record for {quoted(id)}. The latest is {task['id']}/{task['submits']:02}."
        )
    return int(job)
