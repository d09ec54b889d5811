"""The verbs that change a workflow on the Hub. Their options are named as the tasks' arguments."""

from functools import partial
from typing import Any

import click

from tockwork_cli.connecting import connect
from tockwork_cli.options import given, json_option, stacked, wants_json
from tockwork_cli.output import print_json, print_warnings, tell
from tockwork_cli.workflow.source import Source, name_option, takes_initial, takes_source
from tockwork_cli.workflow.words import print_workflow

_point_option = partial(click.option, metavar="POINT")
play_options = stacked(
    click.option(
        "--mode",
        type=click.Choice(["live", "simulation", "dummy", "skip"]),
        help="Whether tasks really run.",
    ),
    _point_option("--start", "--startcp", help="Begin at this cycle."),
    click.option(
        "--start-task", "start_tasks", multiple=True, metavar="ID", help="Begin with this task."
    ),
    _point_option("--initial", "--icp", help="In place of the initial cycle point."),
    _point_option("--final", "--fcp", help="In place of the final cycle point."),
    _point_option("--stop-after", "--stopcp", help="Stop once this cycle is done."),
    click.option(
        "--abort-on-failure", is_flag=True, default=None, help="Abort it if any task fails."
    ),
)


@click.command()
@takes_source
@takes_initial
@name_option
@click.option("--clear-vars", is_flag=True, help="Forget the template variables of earlier puts.")
@json_option
def put(source: Source, name: str | None, clear_vars: bool) -> None:
    """Store a workflow on the Hub. `play` starts it."""
    print_workflow(source.put(connect(), name or source.name, clear_vars=clear_vars))


def _flag(name: str, words: str) -> click.Option:
    return click.Option([name], is_flag=True, default=None, help=words)


def _verb(verb: str, words: str, *parameters: click.Parameter) -> click.Command:
    def call(**args: Any) -> None:
        result = connect().call(f"workflow.{verb}", **given(**args))
        if wants_json():
            print_json(result)
        elif verb == "delete":
            tell(f"Deleted {result['name']}.")
        elif "ids" in result:
            print_warnings(result)
            following = [f"{id} (downstream)" for id in result.get("downstream", ())]
            tell("\n".join(result["ids"] + following) or "Done.")
        else:
            print_workflow(result)

    params = [click.Argument(["name"]), *parameters]
    return json_option(click.Command(verb, callback=call, params=params, help=words))


def _ids(*, required: bool = True) -> click.Argument:
    return click.Argument(["ids"], nargs=-1, required=required)


play = play_options(
    _verb(
        "play",
        "Start a workflow, or go on with a paused or stopped one.",
        _flag("--paused", "Start it paused."),
        _flag("--fresh", "Begin a new run from the start."),
    )
)
pause = _verb("pause", "Start no more tasks until 'play'.")
stop = _verb(
    "stop",
    "Stop a workflow. 'play' goes on with it.",
    click.Option(
        ["--mode"],
        type=click.Choice(["clean", "now", "kill"]),
        help="Wait for running jobs (the default), leave them running, or kill them.",
    ),
    click.Option(["--after"], metavar="POINT[/TASK]", help="Stop once this cycle or task is done."),
    click.Option(["--at"], metavar="TIME", help="Stop cleanly then, such as 'in 2 hours'."),
)
reload = _verb("reload", "Make the run use what 'put' stored last, or an edit in its folder.")
delete = _verb("delete", "Delete a workflow with all of its runs and their folders.")
trigger = _verb(
    "trigger",
    "Run tasks now, whatever they wait for.",
    _ids(),
    _flag("--downstream", "Also run again whatever depends on them."),
    _flag("--dry-run", "Only list what would run."),
)
hold = _verb(
    "hold",
    "Keep tasks from starting.",
    _ids(required=False),
    click.Option(["--after"], metavar="POINT", help="Hold all tasks after this cycle."),
)
release = _verb(
    "release", "Let held tasks start.", _ids(required=False), _flag("--all", "Release them all.")
)
kill = _verb("kill", "Kill the jobs of tasks.", _ids())
set_outputs = _verb(
    "set",
    "Count tasks as succeeded, or set their outputs or prerequisites.",
    _ids(),
    click.Option(["--out", "outputs"], multiple=True, help="An output to complete."),
    click.Option(["--pre", "prerequisites"], multiple=True, help="POINT/TASK:OUTPUT, or all."),
)
remove = _verb("remove", "Take tasks out of the run.", _ids())
