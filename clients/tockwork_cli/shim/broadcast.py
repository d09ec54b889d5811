"""cylc broadcast"""

from tockwork_cli.commands.broadcast import command
from tockwork_cli.shim.calls import attempt


def broadcast(argv: list[str]) -> None:
    command.main(argv, "cylc broadcast", obj=attempt, help_option_names=["-h", "--help"])
