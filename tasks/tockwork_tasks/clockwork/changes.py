"""What callers have set of a schedule, as against how far it has fired."""

from dataclasses import fields
from typing import Any

from tockwork_tasks.clockwork.model import Schedule

_PROGRESS = ("id", "next", "due", "reached", "runs", "last", "failing", "fault")
_SETTINGS = [each.name for each in fields(Schedule) if each.name not in _PROGRESS]


def settings_of(schedule: Schedule) -> dict[str, Any]:
    return {name: getattr(schedule, name) for name in _SETTINGS}
