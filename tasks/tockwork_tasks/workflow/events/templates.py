"""The `%(name)s` fields of handlers and mail footers, and which names each may use."""

import re
from collections.abc import Callable, Mapping
from typing import Any

TemplateValues = Mapping[str, str]

_OF_BOTH = ("event", "message", "workflow", "host", "port", "owner", "uuid", "workflow_url")
CYLC_7_NAMES = {
    "suite": "workflow",
    "suite_uuid": "uuid",
    "suite_url": "workflow_url",
    "batch_sys_name": "job_runner_name",
    "batch_sys_job_id": "job_id",
    "user@host": "platform_name",
}
WORKFLOW_NAMES = (*_OF_BOTH, "suite", "suite_uuid", "suite_url")
TASK_NAMES = (
    *_OF_BOTH,
    *CYLC_7_NAMES,
    *("id", "name", "point", "submit_num", "try_num", "task_url"),
    *("job_id", "job_runner_name", "platform_name", "submit_time", "start_time", "finish_time"),
)

_FIELD = re.compile(r"%%|%\(([\w@. -]+)\)(\d{0,2}[sd])?")


def names_in(template: str) -> list[str]:
    return [field[1] for field in _FIELD.finditer(template) if field[1]]


def filled(template: str, values: TemplateValues, wrap: Callable[[str], str] = str) -> str:
    """A field may lack its `s`. Any other % stays, as does a field that has no value."""

    def fill(field: re.Match[str]) -> str:
        if field[1] not in values:
            return field[0] if field[1] else "%"
        value, form = values[field[1]], field[2] or "s"
        if form.endswith("s"):
            return wrap(f"%{form}" % value)
        is_number = re.fullmatch(r"-?[0-9]{1,18}", value)
        return wrap(f"%{form}" % int(value)) if is_number else wrap(value) + form

    return _FIELD.sub(fill, template)


def of_meta(meta: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """The variables that a `[meta]` section gives."""
    every = {"title": "", "description": "", "URL": "", **meta}
    return {prefix + key: value or "" for key, value in every.items()}
