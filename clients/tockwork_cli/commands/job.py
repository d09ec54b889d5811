"""tockwork job"""

from contextlib import suppress
from typing import Any

import click

from tockwork.client import Client
from tockwork.errors import Unavailable
from tockwork_cli import waiting
from tockwork_cli.connecting import connect, fetch, print_page
from tockwork_cli.job_arguments import job_arguments, job_options
from tockwork_cli.job_logs import show_log
from tockwork_cli.options import given, json_option, limit_option, wants_json
from tockwork_cli.output import (
    Columns,
    Item,
    print_fields,
    print_json,
    print_table,
    print_warnings,
    print_why,
    say,
    shown_arguments,
    tell,
    time_at,
)
from tockwork_cli.status import FAILED

STATES = ("queued", "running", "succeeded", "failed", "cancelled", "lost")


def _source(job: Item) -> str:
    origin = "schedule" if job["origin"] == "clockwork" else job["origin"]
    return " ".join(filter(None, (origin, job["owner"]))) or str(job["author"])


LISTED: Columns = {
    "id": "id",
    "state": lambda job: "running, pending" if job["pending"] else job["state"],
    "command": "command",
    "queue": "queue",
    "from": _source,
    "started": time_at("started"),
    "ended": time_at("ended"),
}
SHOWN: Columns = {
    "Job": "id",
    "State": "state",
    "Pending": "pending",
    "Command": "command",
    "Arguments": shown_arguments,
    "From": _source,
    "Queue": "queue",
    "Node": "node",
    "Created": time_at("created"),
    "Started": time_at("started"),
    "Ended": time_at("ended"),
    "Starts at": time_at("at"),
    "Unique key": "unique",
    "Retry at": time_at("retry_at"),
    "Exit code": "exit_code",
    "Result": "result",
    "Error": "error",
}
ATTEMPTS: Columns = {
    "attempt": "attempt",
    "state": "state",
    "node": "node",
    "started": time_at("started"),
    "ended": time_at("ended"),
    "error": "error",
}
TYPES: Columns = {
    "name": "name",
    "kind": "kind",
    "role": "role",
    "needs": lambda each: ", ".join((each["args"] or {}).get("required", ())),
    "description": lambda each: each["description"].partition(". ")[0].removesuffix("."),
}

id_argument = click.argument("id", type=int)
wait_option = click.option(
    "--wait", is_flag=True, help="Wait for its end; exit 1 unless it succeeds."
)
key_option = click.option(
    "--idempotency-key", metavar="KEY", help="A repeat with the same key starts nothing more."
)


@click.group("job")
def command() -> None:
    """Submit jobs, and look after them."""


@command.command()
@click.argument("job_type", metavar="COMMAND")
@click.argument("pairs", metavar="[KEY=VALUE]...", nargs=-1)
@job_options
@click.option("--at", metavar="TIME", help="When to start, such as 'in 20 minutes' or 'today 5pm'.")
@click.option("--unique", metavar="KEY", help="Add no job while one with this key is unfinished.")
@key_option
@wait_option
@json_option
def submit(
    job_type: str,
    pairs: tuple[str, ...],
    args_json: str | None,
    wait: bool,
    **options: Any,
) -> None:
    """Run a job once. COMMAND is a job type.

    A VALUE is text, or JSON where the job type takes no text.

    \b
    tockwork job submit shell script='df -h' --wait
    """
    hub = connect()
    args = job_arguments(hub, job_type, pairs, args_json)
    job = hub.job.submit(command=job_type, args=args, **given(**options))
    print_warnings(job)
    if job.get("existing") and not wants_json():
        say(f"Job {job['id']} has this key and is unfinished, so no other was added.")
    if wait:
        _wait_for(hub, job["id"], None)
    else:
        _print_state(job)


@command.command("list")
@click.option(
    "--state", type=click.Choice(STATES, case_sensitive=False), help="Only in this state."
)
@click.option("--command", metavar="NAME", help="Only of this job type.")
@click.option("--queue", metavar="NAME", help="Only of this queue.")
@click.option("--origin", metavar="NAME", help="Only those made by clockwork, workflow and so on.")
@click.option("--owner", metavar="NAME", help="Only of this schedule or workflow.")
@click.option("--node", metavar="NAME", help="Only those that ran on this node, or wait for it.")
@click.option("--since", metavar="TIME", help="Only those submitted then or later, as 'today 9am'.")
@click.option("--until", metavar="TIME", help="Only those submitted by then. A day counts whole.")
@click.option("--search", metavar="TEXT", help="A number, or text in a name, error or argument.")
@limit_option
@json_option
def list_jobs(limit: int, **filters: str | None) -> None:
    """List jobs, newest first."""
    print_page(fetch(connect(), "job.list", limit, **filters), LISTED, empty="No jobs.")


@command.command()
@id_argument
@json_option
def get(id: int) -> None:
    """Show a job, with its attempts."""
    job = connect().job.get(id=id)
    if wants_json():
        print_json(job)
        return
    print_fields(job, SHOWN)
    if len(job["attempts"]) > 1:
        tell("")
        print_table(job["attempts"], ATTEMPTS)


command.add_command(get, "show")


@command.command("wait")
@id_argument
@click.option(
    "--timeout", type=click.FloatRange(min=0), metavar="SECONDS", help="The longest wait."
)
@json_option
def wait_for(id: int, timeout: float | None) -> None:
    """Wait for a job's end. Exit 1 unless it has succeeded."""
    _wait_for(connect(), id, timeout)


@command.command()
@id_argument
@click.option("-f", "--follow", is_flag=True, help="Go on until the job ends, through its retries.")
@click.option("--tail", type=int, metavar="N", help="Only the last N lines, of the last MiB.")
@click.option("--attempt", type=int, metavar="N", help="The attempt. By default the latest.")
@json_option
def log(id: int, follow: bool, tail: int | None, attempt: int | None) -> None:
    """Print what a job has printed."""
    show_log(connect(), id, attempt, tail, follow)


@command.command()
@id_argument
@json_option
def cancel(id: int) -> None:
    """Cancel a job, and end its processes."""
    job = connect().job.cancel(id=id)
    if wants_json() or job["state"] in ("cancelled", "running"):
        _print_state(job)
    else:
        tell(f"Job {id} had already ended ({job['state']}), so nothing was cancelled.")


@command.command()
@id_argument
@key_option
@wait_option
@json_option
def retry(id: int, idempotency_key: str | None, wait: bool) -> None:
    """Queue a failed, cancelled or lost job again."""
    hub = connect()
    job = hub.job.retry(id=id, **given(idempotency_key=idempotency_key))
    if wait:
        _wait_for(hub, id, None)
    else:
        _print_state(job)


@command.command()
@id_argument
@json_option
def why(id: int) -> None:
    """Say why a job is not running, and what to do."""
    print_why(connect().job.why(id=id))


@command.command()
@json_option
def types() -> None:
    """List the job types, and the arguments that each needs. --json describes them all."""
    print_page(fetch(connect(), "job.types"), TYPES, empty="No job types.")


def _wait_for(hub: Client, id: int, timeout: float | None) -> None:
    def describe(job: Item) -> str:
        with suppress(Unavailable):
            if job["state"] == "queued":
                return f"Job {id}: queued. {hub.job.why(id=id)['reason']}"
        return f"Job {id}: {job['state']}."

    job = waiting.wait(
        hub,
        "job.wait",
        id=id,
        timeout=timeout,
        describe=describe,
        is_over=lambda job: bool(job["ended"]),
    )
    _print_state(job)
    if job["state"] in ("failed", "lost") and not wants_json():
        say(f"'tockwork job log {id}' shows its output.")
    if job["state"] != "succeeded":
        raise SystemExit(FAILED)


def _print_state(job: Item) -> None:
    if wants_json():
        print_json(job)
        return
    tell(f"Job {job['id']}: {job['state']}. {job['error'] or ''}".strip())
    print_fields(job, {"Starts at:": time_at("at"), "Result:": "result"})
