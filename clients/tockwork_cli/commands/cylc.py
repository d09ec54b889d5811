"""tockwork cylc"""

import os

import click

from tockwork_cli.options import given_home, home_folder
from tockwork_cli.shim.main import main


@click.command(
    "cylc",
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False},
)
@click.argument("args", nargs=-1, type=click.UNPROCESSED)
def command(args: tuple[str, ...]) -> None:
    """Run a command of Cylc's, as a workflow's jobs can. `tockwork cylc help` lists them.

    A link named cylc that leads to tockwork does the same.

    \b
    tockwork cylc trigger --flow=new forecast//20300101T0600Z/model
    """
    if given_home() is not None:  # it wins over the environment, as for any command
        os.environ["TOCKWORK_HOME"] = str(home_folder())
        os.environ.pop("TOCKWORK_URL", None)
        os.environ.pop("TOCKWORK_TOKEN", None)
    main(list(args))
