"""tockwork backup"""

import os
from pathlib import Path

import click

from tockwork_cli.options import home_folder, json_option
from tockwork_cli.output import print_result


@click.command("backup")
@click.argument("file", type=click.Path(path_type=Path))
@json_option
def command(file: Path) -> None:
    """Copy the SQLite store to FILE, whether or not the Hub is running.

    An earlier backup at FILE is replaced. Logs, tockwork.toml and the owner's token are not copied.
    `tockwork restore` puts a backup back.
    """
    if file == Path("-"):
        raise click.UsageError("A backup is written to a file, not to standard output.")
    # Slow to import, and `tockwork --help` loads every command.
    from tockwork_server import backup
    from tockwork_server.home import Home

    backup.write(Home(home_folder()), file, os.environ.get("TOCKWORK_DATABASE"))
    size = file.stat().st_size
    print_result(
        {"file": str(file.resolve()), "bytes": size}, f"Backed up to {file} ({size:,} bytes)."
    )
