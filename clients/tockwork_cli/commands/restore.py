"""tockwork restore"""

import os
from pathlib import Path

import click

from tockwork_cli.options import home_folder, json_option
from tockwork_cli.output import print_result


@click.command("restore")
@click.argument("file", type=click.Path(path_type=Path))
@json_option
def command(file: Path) -> None:
    """Put the backup FILE in the place of the SQLite store. Stop the Hub first.

    The store that it replaces is kept in the base folder. At its next start the Hub ends the
    processes of jobs that still run, and posts a notice of what was rolled back.
    """
    # Slow to import, and `tockwork --help` loads every command.
    from tockwork_server.home import Home
    from tockwork_server.namespace import tables_of
    from tockwork_server.restoring.replacing import restore
    from tockwork_tasks.installed import namespaces

    database = os.environ.get("TOCKWORK_DATABASE")
    kept = restore(Home(home_folder()), file, tables_of(namespaces()), database)
    where = f" The store that it replaced is in {kept}." if kept else ""
    print_result(
        {"file": str(file.resolve()), "replaced": kept and str(kept)},
        f"Restored {file}.{where} Now start the Hub.",
    )
