"""Cylc's IDs: `WORKFLOW//POINT/TASK`, or `WORKFLOW` and then `//POINT/TASK` for each task."""

import re
from typing import NamedTuple

from tockwork.errors import Invalid
from tockwork_server.errors import quoted

_CYLC_7_ID = re.compile(r"([^/.:]+)\.([^/:]+)(:[\w-]+)?")


class Target(NamedTuple):
    workflow: str
    parts: list[str]
    """What follows each `//`."""

    @property
    def ids(self) -> list[str]:
        """As the Hub takes them. A point alone means all of its tasks, and a job means its task."""
        return [_task_id(part) for part in self.parts]


def read_ids(args: list[str]) -> Target:
    first, _, part = args[0].partition("//") if args else ("", "", "")
    if not first:
        raise Invalid('Name the workflow first, as in "$CYLC_WORKFLOW_ID//POINT/TASK".')
    parts = [part]
    for arg in args[1:]:
        workflow, slashes, part = arg.partition("//")
        if slashes and workflow not in ("", first):
            raise Invalid(f"{quoted(arg)} is in another workflow. Name one at a time.")
        parts.append(part if slashes else _upgraded(arg))
    workflow = re.sub(r"^~[^/]*/", "", first).rstrip("/")
    return Target(workflow, [part.rstrip("/") for part in parts if part])


def _upgraded(text: str) -> str:
    old = _CYLC_7_ID.fullmatch(text)
    return f"{old[2]}/{old[1]}{old[3] or ''}" if old else text


def _task_id(part: str) -> str:
    point, *rest = part.split("/")
    if rest:
        return f"{point}/{rest[0]}"
    return re.sub(r"(:[a-z-]+)?$", r"/*\1", point, count=1)
