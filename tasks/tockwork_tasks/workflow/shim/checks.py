"""The warning for a script that calls a `cylc` command which tockwork lacks."""

import re

from tockwork_tasks.workflow.definition.faults import Remarks
from tockwork_tasks.workflow.reader.tree import Section
from tockwork_tasks.workflow.shim.names import command_named, refusal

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
        lines = (line for text in texts for line in text.split("\n"))
        code = (line for line in lines if not line.lstrip().startswith("#"))
        for name in (name for line in code for name in _CALL.findall(line)):
            if name not in named and command_named(name) is None and len(named) < 100:
                named.add(name)
                remarks.warn(setting.place, refusal(name))
