"""cylc version and cylc help"""

from tockwork_cli.shim.parser import Parser
from tockwork_tasks.workflow.reader.rendered import CYLC_VERSION
from tockwork_tasks.workflow.shim.names import COMMANDS


def version(argv: list[str]) -> None:
    Parser("version").parse_args(argv)
    print(CYLC_VERSION)


def list_commands(argv: list[str]) -> None:
    print("This is tockwork's cylc. Give one of these commands, with --help for its options:")
    print("\n".join(f"  {name}" for name in COMMANDS))
