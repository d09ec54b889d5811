"""cylc version"""

from tockwork_cli.shim.parser import Parser
from tockwork_tasks.workflow.reader.rendered import CYLC_VERSION


def version(argv: list[str]) -> None:
    Parser("version").parse_args(argv)
    print(CYLC_VERSION)
