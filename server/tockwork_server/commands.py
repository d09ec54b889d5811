"""An action as a `tockwork` command to paste, for the command line and for notifiers."""

import json
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tockwork_server.advice import Action

# The tasks that have a command of the same name: its positional arguments, then its options.
COMMANDS: dict[str, tuple[tuple[str, ...], dict[str, str]]] = {
    **{f"job.{verb}": (("id",), {}) for verb in ("log", "why", "retry", "cancel")},
    **{f"plan.{verb}": (("id",), {}) for verb in ("get", "resume", "cancel")},
    **{f"clockwork.{verb}": (("name",), {}) for verb in ("why", "fire", "resume", "pause")},
    **{f"node.{verb}": (("name",), {}) for verb in ("forget", "restore")},
    **{
        f"workflow.{verb}": (("name", "ids"), {})
        for verb in ("trigger", "release", "remove", "kill")
    },
    **{f"{noun}.list": ((), {}) for noun in ("clockwork", "plan", "workflow", "node")},
    "job.list": ((), {"state": "--state"}),
    "inbox.list": ((), {}),
    "job.types": ((), {}),
    "queue.put": (("name", "limit"), {"rate": "--rate"}),
    "clockwork.backfill": (("name", "start", "end"), {"again": "--again"}),
    "clockwork.skip": (("name", "time"), {}),
    "clockwork.dismiss": (("name",), {"run": "--run"}),
    "clockwork.preview": (("rule",), {key: f"--{key}" for key in ("zone", "anchor")}),
    "node.settings": (("name",), {"settings": "--set"}),
    "workflow.why": (("name", "id"), {}),
    "workflow.play": (("name",), {key: f"--{key}" for key in ("paused", "fresh", "mode")}),
    "workflow.stop": (("name",), {"mode": "--mode"}),
    "workflow.reload": (("name",), {}),
    "workflow.set": (("name", "ids"), {"outputs": "--out", "prerequisites": "--pre"}),
}


def lines(actions: Iterable[Action], home: str | None) -> list[str]:
    """Each label as a comment, over its command for a POSIX shell.

    `home` is the base folder, unless the command would find that by itself.
    """
    start = ["tockwork", "--home", home] if home else ["tockwork"]
    pairs = ((" ".join(each.label.split()), shlex.join(start + _words(each))) for each in actions)
    return [line for label, command in pairs for line in (f"# {label}", command)]


def _words(action: Action) -> list[str]:
    task, args = action.task, action.args
    if proposed := action.proposed:
        return [*_call(proposed), "--propose", proposed.label]
    positional, options = COMMANDS.get(task, ((), {}))
    if task not in COMMANDS or not args.keys() <= {*positional, *options}:
        return _call(action)
    words = task.replace("clockwork.", "schedule.").split(".")
    for key, option in options.items():
        if args.get(key) is True:
            words.append(option)
        elif args.get(key):
            words += [word for value in _values(args[key]) for word in (option, value)]
    values = [value for key in positional if key in args for value in _values(args[key])]
    return words + ["--"] * any(value.startswith("-") for value in values) + values


def _values(value: Any) -> list[str]:
    if isinstance(value, Mapping):
        return list(_pairs(value))
    return [_text(each) for each in (value if isinstance(value, list) else [value])]


def _call(action: Action) -> list[str]:
    return ["call", action.task, *_pairs(action.args)]


def _pairs(args: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in args.items():
        if value and isinstance(value, Mapping) and all(map(str.isidentifier, value)):
            yield from _pairs(value, f"{prefix}{key}.")
        elif prefix:  # no schema says which of these are text
            yield f"{prefix}{key}={json.dumps(value, ensure_ascii=False)}"
        else:
            yield f"{key}={_text(value)}"


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
