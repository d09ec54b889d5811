"""Finds the command, and loads nothing but its module: jobs call these often."""

import sys
from importlib import import_module

from tockwork.errors import Invalid, TockworkError
from tockwork_server.errors import Refusal
from tockwork_tasks.workflow.shim.names import COMMANDS, command_named, refusal


def main(argv: list[str]) -> None:
    try:
        _run(*argv or ["help"])
    except (Refusal, TockworkError) as error:
        raise SystemExit(f"cylc: {error}") from None


def _run(name: str, *args: str) -> None:
    if (command := command_named(name)) is None:
        raise Invalid(refusal(name))
    module, function = COMMANDS[command].split(".")
    getattr(import_module(f"tockwork_cli.shim.{module}"), function)(list(args))


if __name__ == "__main__":
    main(sys.argv[1:])
