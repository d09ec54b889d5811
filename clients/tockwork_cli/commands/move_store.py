"""tockwork move-store"""

import click

from tockwork_cli.options import home_folder, json_option, wants_json
from tockwork_cli.output import print_json, tell


@click.command("move-store")
@click.argument("url", required=False)
@click.option(
    "--database", metavar="URL", envvar="TOCKWORK_DATABASE", help="The URL, as 'serve' takes it."
)
@json_option
def command(url: str | None, database: str | None) -> None:
    """Copy the base folder's SQLite store to an empty PostgreSQL database.

    Stop the Hub first. The SQLite file is left as it is.
    """
    target = url or database
    if not target:
        raise click.UsageError("Name the database, as in postgresql://USER@HOST/NAME.")

    from tockwork_server.move_store import move_store
    from tockwork_tasks.installed import namespaces

    rows = move_store(home_folder(), target, namespaces())
    if wants_json():
        print_json({"rows": rows})
    else:
        tell(f"Copied {sum(rows.values()):,} rows of {len(rows)} tables.")
        tell("From now on, start this base folder's node with --database.")
