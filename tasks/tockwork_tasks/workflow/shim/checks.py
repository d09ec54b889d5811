"""The warning for a script that needs a command, function or file of Cylc's which tockwork lacks."""

import re
from collections.abc import Iterator
from itertools import islice

from tockwork_tasks.workflow.definition.faults import Warnings
from tockwork_tasks.workflow.reader.bundle import Bundle
from tockwork_tasks.workflow.reader.tree import Section
from tockwork_tasks.workflow.shim.names import command_named, refusal

MOST_NAMED = 100

_SHELL = re.compile(rb"#!.{0,200}?\b(ba|k|z|da)?sh\b")
_CALL = re.compile(
    r"(?:^|[;&|(`{!]|\b(?:if|then|elif|else|while|until|do|exec|time)[ \t])"
    r"[ \t]*+cylc[ \t]++([a-z][\w-]*)"
)
_SUSPECT = re.compile("cylc|/log|/db")
_INTERNALS = (
    (
        re.compile(
            r"cylc__job__poll_grep_workflow_log|CYLC_(?:WORKFLOW|SUITE)_LOG_DIR[}\"]*+/log(?![\w.-])"
            r"|/log/scheduler/log(?![\w.-])"
        ),
        "A run has no scheduler log to read. To wait for a task, use cylc workflow-state.",
    ),
    (
        re.compile(r"/(?:log|\.service)/db(?![\w./-])"),
        "A run has no database of its own. For the states of tasks, use cylc workflow-state.",
    ),
    (
        re.compile(r"cylc__job__disable_fail_signals"),
        "A job has no cylc__job__disable_fail_signals: its exit status always decides its end.",
    ),
)
_SCRIPTS = ("script", "handlers")  # how the names of such settings end


def warn_of_missing_commands(tree: Section, warnings: Warnings) -> None:
    """Within `$(...)` or a loop, what is lacking fails no job, so it must be told beforehand."""
    named: set[str] = set()
    for path, setting in tree.walk():
        if not _SUSPECT.search(setting.text):
            continue
        if path[-1].endswith(_SCRIPTS):
            texts = [setting.value] if isinstance(setting.value, str) else setting.value
        elif path[-1] == "platform" or path[-2:-1] == ("environment",):
            texts = [f"={setting.text}"]  # a value calls nothing but through a substitution
        else:
            continue
        for words in _lacking("\n".join(texts)):
            if words not in named and len(named) < MOST_NAMED:
                named.add(words)
                warnings.warn(setting.place, words)


def missing_commands_in_bin(bundle: Bundle) -> list[str]:
    """The same warnings, for the shell scripts in the workflow's `bin`."""
    first: dict[str, str] = {}
    for path, file in bundle.files.items():
        if path.startswith("bin/") and _SHELL.match(file.data):
            for words in _lacking(file.data.decode(errors="replace")):
                first.setdefault(words, path)
    return [f"{path}: {words}" for words, path in islice(first.items(), MOST_NAMED)]


def _lacking(script: str) -> Iterator[str]:
    """The warnings for one script."""
    lines = filter(_SUSPECT.search, script.split("\n"))
    code = [line for line in lines if not line.lstrip().startswith("#")]
    called = dict.fromkeys(name for line in code for name in _CALL.findall(line))
    yield from islice((refusal(name) for name in called if command_named(name) is None), MOST_NAMED)
    yield from (words for pattern, words in _INTERNALS if any(map(pattern.search, code)))
