"""The commands of tockwork's `cylc`, by the names and abbreviations that Cylc takes for them."""

from tockwork_server.errors import did_you_mean, quoted

# Each command's module in `tockwork_cli.shim`, and its function there, which takes the arguments.
COMMANDS = {
    "broadcast": "broadcast.broadcast",
    "cat-log": "cat_log.cat_log",
    "config": "config.config",
    "cycle-point": "cycle_point.cycle_point",
    "dump": "looking.dump",
    "ext-trigger": "steering.ext_trigger",
    "get-workflow-version": "looking.workflow_version",
    "help": "version.list_commands",
    "hold": "steering.hold",
    "kill": "steering.kill",
    "message": "message.message",
    "pause": "steering.pause",
    "ping": "looking.ping",
    "play": "play.play",
    "poll": "looking.poll",
    "release": "steering.release",
    "reload": "steering.reload",
    "remove": "steering.remove",
    "set": "steering.set_outputs",
    "show": "show.show",
    "stop": "steering.stop",
    "trigger": "trigger.trigger",
    "version": "version.version",
    "workflow-state": "workflow_state.workflow_state",
}
_NAMES = {
    **{name: name for name in COMMANDS},
    **dict.fromkeys(("cyclepoint", "cycletime", "datetime"), "cycle-point"),
    **dict.fromkeys(("--version", "-V"), "version"),
    **dict.fromkeys(("--help", "-h"), "help"),
    "bcast": "broadcast",
    "external-trigger": "ext-trigger",
    "get-cylc-version": "get-workflow-version",
    "log": "cat-log",
    "shutdown": "stop",
    "task-message": "message",
    "unhold": "release",
}
# Cylc's other commands, and the verb of `tockwork workflow` that does their work.
_VERBS = {
    **dict.fromkeys(("install", "reinstall"), "put"),
    **dict.fromkeys(("validate", "lint"), "validate"),
    "clean": "clean or delete",
    "graph": "graph",
    "report-timings": "tasks",
    "scan": "list",
    "tui": "watch",
    "view": "config",
    "vip": "run",
    "vr": "put, then reload",
}


def command_named(name: str) -> str | None:
    """The start of a name will do, if it stands for only one command."""
    if name in _NAMES:
        return _NAMES[name]
    found = {command for each, command in _NAMES.items() if each.startswith(name)}
    return found.pop() if len(found) == 1 else None


def refusal(name: str) -> str:
    use = f" Use tockwork workflow {_VERBS[name]}." if name in _VERBS else ""
    hint = use or did_you_mean(name, COMMANDS, 0.75) or " cylc help lists those that it has."
    return f"tockwork's cylc has no command {quoted(name)}.{hint}"
