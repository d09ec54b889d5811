"""cylc version and cylc help"""

import sys

from tockwork_cli.shim.parser import Parser
from tockwork_tasks.workflow.reader.rendered import CYLC_VERSION
from tockwork_tasks.workflow.shim.names import COMMANDS


def version(argv: list[str]) -> None:
    parser = Parser("version")
    parser.add_option("-l", "--long", action="store_true", help="Also say which program this is.")
    is_long = parser.parse_args(argv)[0].long
    print(f"{CYLC_VERSION} ({sys.argv[0]})" if is_long else CYLC_VERSION)


def list_commands(argv: list[str]) -> None:
    print("This is tockwork's cylc. Give one of these commands, with --help for its options:")
    print("\n".join(f"  {name}" for name in COMMANDS))
