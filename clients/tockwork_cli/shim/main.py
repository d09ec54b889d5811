"""Finds the command, and loads nothing but its module: jobs call these often."""

import sys
from importlib import import_module

from tockwork.errors import Invalid, TockworkError
from tockwork_server.errors import Refusal, did_you_mean, quoted

# Each command's module in this package, and its function there, which takes the arguments.
COMMANDS = {
    "message": "message.message",
    "cycle-point": "cycle_point.cycle_point",
    "broadcast": "broadcast.broadcast",
    "trigger": "steering.trigger",
    "hold": "steering.hold",
    "release": "steering.release",
    "kill": "steering.kill",
    "set": "steering.set_outputs",
    "remove": "steering.remove",
    "pause": "steering.pause",
    "play": "steering.play",
    "stop": "steering.stop",
    "reload": "steering.reload",
    "ext-trigger": "steering.ext_trigger",
    "version": "version.version",
}
ALIASES = {
    "task-message": "message",
    "cyclepoint": "cycle-point",
    "datetime": "cycle-point",
    "bcast": "broadcast",
    "unhold": "release",
    "shutdown": "stop",
    "external-trigger": "ext-trigger",
    "--version": "version",
    "-V": "version",
}


def main(argv: list[str]) -> None:
    try:
        _run(*argv or ["help"])
    except (Refusal, TockworkError) as error:
        raise SystemExit(f"cylc: {error}") from None


def _run(name: str, *args: str) -> None:
    name = ALIASES.get(name, name)
    offer = f"In a tockwork job, cylc has these commands: {', '.join(COMMANDS)}."
    if name in ("help", "--help", "-h"):
        print(offer)
    elif name in COMMANDS:
        module, function = COMMANDS[name].split(".")
        getattr(import_module(f"tockwork_cli.shim.{module}"), function)(list(args))
    elif name in ("workflow-state", "suite-state"):
        raise Invalid("A job sees no other workflow. Wait for one with a workflow_state xtrigger.")
    else:
        raise Invalid(f"There is no {quoted(name)} here.{did_you_mean(name, COMMANDS)} {offer}")


if __name__ == "__main__":
    main(sys.argv[1:])
