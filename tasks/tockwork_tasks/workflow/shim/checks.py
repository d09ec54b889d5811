"""The warning for a script that calls a `cylc` command which tockwork lacks."""

import re
from collections.abc import Iterator
from itertools import islice

from tockwork_tasks.workflow.definition.faults import Remarks
from tockwork_tasks.workflow.reader.bundle import Bundle
from tockwork_tasks.workflow.reader.tree import Section
from tockwork_tasks.workflow.shim.names import command_named, refusal

MOST_NAMED = 100

_SHELL = re.compile(rb"#!.{0,200}?\b(ba|k|z|da)?sh\b")
_CALL = re.compile(
    r"(?:^|[;&|(`{!]|\b(?:if|then|elif|else|while|until|do|exec|time)[ \t])"
    r"[ \t]*+cylc[ \t]++([a-z][\w-]*)"
)
_SCRIPTS = ("script", "handlers")  # how the names of such settings end


def warn_of_missing_commands(tree: Section, remarks: Remarks) -> None:
    """Within `$(...)` a refused command does not fail its job, so it must be told beforehand."""
    named: set[str] = set()
    for path, setting in tree.walk():
        if "cylc" not in setting.text:
            continue
        if path[-1].endswith(_SCRIPTS):
            texts = [setting.value] if isinstance(setting.value, str) else setting.value
        elif path[-1] == "platform" or path[-2:-1] == ("environment",):
            texts = [f"={setting.text}"]  # a value calls nothing but through a substitution
        else:
            continue
        for name in _lacking("\n".join(texts)):
            if name not in named and len(named) < MOST_NAMED:
                named.add(name)
                remarks.warn(setting.place, refusal(name))


def missing_commands_in_bin(bundle: Bundle) -> list[str]:
    """The same warnings, for the shell scripts in the workflow's `bin`."""
    first: dict[str, str] = {}
    for path, file in bundle.files.items():
        if path.startswith("bin/") and b"cylc" in file.data and _SHELL.match(file.data):
            for name in _lacking(file.data.decode(errors="replace")):
                first.setdefault(name, path)
    return [f"{path}: {refusal(name)}" for name, path in islice(first.items(), MOST_NAMED)]


def _lacking(script: str) -> Iterator[str]:
    code = (line for line in script.split("\n") if not line.lstrip().startswith("#"))
    called = dict.fromkeys(name for line in code for name in _CALL.findall(line))
    return (name for name in called if command_named(name) is None)
