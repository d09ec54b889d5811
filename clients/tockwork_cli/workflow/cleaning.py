"""tockwork workflow clean"""

import sys

import click

from tockwork.wire import Result
from tockwork_cli.connecting import connect
from tockwork_cli.options import json_option, wants_json
from tockwork_cli.output import print_json, print_table, print_warnings, tell

_MOST_SHOWN = 20


@click.command()
@click.argument("name")
@click.option(
    "--before",
    required=True,
    metavar="POINT",
    help="The first cycle to keep. An offset such as -P7D counts from the oldest active one.",
)
@click.option("-y", "--yes", is_flag=True, help="Delete without asking.")
@json_option
def clean(name: str, before: str, yes: bool) -> None:
    """Delete the work, share/cycle and log/job folders of old cycles, after showing them."""
    hub = connect()
    if wants_json():
        print_json(hub.call("workflow.clean", name=name, before=before, dry_run=not yes))
        return
    found = hub.call("workflow.clean", name=name, before=before)
    _show(found)
    if not found["cycles"]:
        return
    if not (yes or (sys.stdin.isatty() and click.confirm("Delete them?"))):
        tell("Nothing was deleted. Add --yes to delete them.")
        return
    done = hub.call("workflow.clean", name=name, before=found["before"], dry_run=False)
    print_warnings(done)
    tell(f"Deleted the folders of {len(done['cycles']):,} cycle(s).")


def _show(found: Result) -> None:
    cycles = found["cycles"]
    if not cycles:
        tell(f"No cycle before {found['before']} has a folder.")
        return
    print_table(
        cycles[-_MOST_SHOWN:],
        {
            "point": "point",
            "files": "files",
            "bytes": lambda cycle: f"{cycle['bytes']:,}",
            "folders": lambda cycle: " ".join(cycle["folders"]),
        },
    )
    files, size = (sum(cycle[key] for cycle in cycles) for key in ("files", "bytes"))
    tell(
        f"In all: {len(cycles):,} cycle(s), from {cycles[0]['point']} to {cycles[-1]['point']}, "
        f"with {files:,} file(s) of {size:,} bytes."
    )
