"""cylc broadcast"""

from tockwork_cli.commands.broadcast import command
from tockwork_cli.waiting import patiently


def broadcast(argv: list[str]) -> None:
    command.main(argv, "cylc broadcast", obj=patiently, help_option_names=["-h", "--help"])
