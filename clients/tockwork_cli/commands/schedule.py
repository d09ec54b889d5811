"""tockwork schedule"""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

from tockwork_cli.connecting import connect, fetch, print_page
from tockwork_cli.job_arguments import job_arguments, job_options
from tockwork_cli.options import given, json_option, limit_option, wants_json
from tockwork_cli.output import (
    Columns,
    Item,
    print_fields,
    print_json,
    print_result,
    print_warnings,
    print_why,
)
from tockwork_cli.schedule_words import (
    LISTED,
    RUNS,
    SHOWN,
    STATUS,
    preview_lines,
    summary,
    wall_time,
)

name_argument = click.argument("name")
zone_option = click.option("--zone", metavar="ZONE", help="Such as Europe/Berlin.")
anchor_option = click.option(
    "--anchor", metavar="TIME", help="What 'every' and 'in' count from: a time, or now."
)


def _print(result: Item, for_people: Callable[[Item], str]) -> None:
    print_warnings(result)
    print_result(result, for_people(result))


def _print_fields(result: Item, fields: Columns) -> None:
    if wants_json():
        print_json(result)
    else:
        print_fields(result, fields)


@click.group("schedule")
def command() -> None:
    """Store schedules, and look after them. Times are in each schedule's own zone."""


@command.command("list")
@click.option("--search", metavar="TEXT", help="Only those with this in name, command or rule.")
@limit_option
@json_option
def list_schedules(search: str | None, limit: int) -> None:
    """List the schedules."""
    empty = "None match." if search else "No schedules yet. 'tockwork schedule put' stores one."
    print_page(fetch(connect(), "clockwork.list", limit, search=search), LISTED, empty=empty)


@command.command()
@name_argument
@click.argument("pairs", metavar="[KEY=VALUE]...", nargs=-1)
@click.option("--rule", help="Cron, an 'every' rule, an RRULE, or one time.")
@click.option("--command", "job_type", metavar="TYPE", help="The job type to run.")
@zone_option
@click.option(
    "--while-busy", metavar="wait|skip|parallel|replace", help="If the last run has not ended."
)
@click.option("--missed", metavar="all|once|none", help="What runs after the Hub was off.")
@click.option("--at-most", type=int, help="The most missed runs that 'all' catches up.")
@click.option("--jitter", type=float, metavar="SECONDS", help="The longest random delay.")
@click.option("--warn-after", type=float, metavar="SECONDS", help="When a run is overdue.")
@click.option(
    "--success-within", type=float, metavar="SECONDS", help="The longest with no success."
)
@click.option("--notify-on", metavar="failure|output|change|always", help="When output is sent.")
@click.option("--paused/--no-paused", default=None, help="Whether it is paused.")
@anchor_option
@job_options
@click.option("--clear", multiple=True, metavar="OPTION", help="Set an option back to its default.")
@json_option
def put(
    name: str,
    pairs: tuple[str, ...],
    job_type: str | None,
    args_json: str | None,
    **options: Any,
) -> None:
    """Store a schedule, or change the fields given.

    KEY=VALUE are the job's arguments. With any, all the old ones are replaced.

    \b
    tockwork schedule put Disk --rule '0 2 * * *' --command shell script='df -h'
    """
    if any("=" not in pair for pair in pairs):
        raise click.UsageError(
            "After NAME come only options and KEY=VALUE. Quote what has spaces, as in "
            "--rule '0 2 * * *' --command shell script='df -h'."
        )
    hub = connect()
    if pairs or args_json is not None:
        known_type = job_type or hub.call("clockwork.get", name=name)["command"]
        options["args"] = job_arguments(hub, known_type, pairs, args_json)
    stored = hub.call("clockwork.put", **given(name=name, command=job_type, **options))
    what = "Created" if stored["created"] else "Changed" if stored["changed"] else "Unchanged"
    _print(stored, partial(summary, what))


@command.command()
@click.argument("rule")
@zone_option
@click.option("--after", metavar="TIME", help="Give the times after this one.")
@anchor_option
@click.option("--count", type=int, help="How many times to give; by default 5.")
@click.option("--month", metavar="YYYY-MM", help="Give that month's days, and those left out.")
@json_option
def preview(**args: Any) -> None:
    """Show a rule in words, with its next times."""
    _print(
        connect().call("clockwork.preview", **given(**args)),
        lambda rule: "\n".join([f"{rule['words']} ({rule['zone']})", *preview_lines(rule)]),
    )


@command.command()
@name_argument
@json_option
def get(name: str) -> None:
    """Show a schedule."""
    _print_fields(connect().call("clockwork.get", name=name), SHOWN)


command.add_command(get, "show")


@command.command()
@name_argument
@limit_option
@json_option
def history(name: str, limit: int) -> None:
    """List a schedule's runs, newest first."""
    print_page(fetch(connect(), "clockwork.history", limit, name=name), RUNS, empty="No runs yet.")


@command.command()
@name_argument
@json_option
def why(name: str) -> None:
    """Say why a schedule did not run."""
    print_why(connect().call("clockwork.why", name=name))


@command.command()
@name_argument
@json_option
def fire(name: str) -> None:
    """Run a schedule once, now. It follows While busy."""
    run = connect().call("clockwork.fire", name=name)
    sentences = {
        "running": "Fired as job {0[job]}. 'tockwork job log --follow {0[job]}' shows its output.",
        "waiting": "Fired. It starts when the run before it ends.",
        "skipped": "Skipped. {0[note]}",
    }
    _print(run, sentences[run["outcome"]].format)


@command.command()
@name_argument
@click.argument("time", required=False)
@json_option
def skip(**args: Any) -> None:
    """Leave out one firing: the next, or the one at TIME."""

    def told(result: Item) -> str:
        return summary(f"Left {wall_time(result['skipped'])} out of", result)

    _print(connect().call("clockwork.skip", **given(**args)), told)


@command.command()
@name_argument
@click.option("--run", type=int, metavar="NUMBER", help="Only this row of the history.")
@json_option
def dismiss(**args: Any) -> None:
    """Say that a schedule's dropped runs need not be made up."""
    result = connect().call("clockwork.dismiss", **given(**args))
    _print(result, "Dropped runs dismissed: {0[dismissed]:,}.".format)


@command.command()
@name_argument
@click.argument("start")
@click.argument("end")
@click.option("--again", is_flag=True, help="Also run the times that succeeded.")
@json_option
def backfill(**args: Any) -> None:
    """Run a schedule for its past times from START to END, both included."""
    runs = connect().call("clockwork.backfill", **args)
    print_warnings(runs)
    print_page(runs, RUNS, empty="Nothing to run.")


@command.command()
@name_argument
@click.option("--until", metavar="TIME", help="When it resumes by itself.")
@json_option
def pause(**args: Any) -> None:
    """Stop a schedule from firing."""
    _print(connect().call("clockwork.pause", **given(**args)), partial(summary, "Paused"))


@command.command()
@name_argument
@json_option
def resume(name: str) -> None:
    """Let a schedule fire again, from its next time."""
    _print(connect().call("clockwork.resume", name=name), partial(summary, "Resumed"))


@command.command()
@name_argument
@json_option
def delete(name: str) -> None:
    """Delete a schedule. A job of it that has started goes on."""
    _print(connect().call("clockwork.delete", name=name), "Deleted {0[name]!r}.".format)


@command.command()
@name_argument
@json_option
def undo(name: str) -> None:
    """Take back a schedule's last put, skip or delete."""

    def told(result: Item) -> str:
        undone = f"Took back the {result['undone']} of {wall_time(result['undone_from'])}."
        now = f"It made {name!r}, which is now deleted."
        return f"{undone} {now if result['removed'] else summary('Restored', result)}"

    _print(connect().call("clockwork.undo", name=name), told)


@command.command()
@json_option
def status() -> None:
    """Say which node fires the schedules."""
    _print_fields(connect().call("clockwork.status"), STATUS)
