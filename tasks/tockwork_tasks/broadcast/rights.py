"""Refuses a broadcast, or its removal, to a caller whose role is too low for it."""

from collections.abc import Iterable

from tockwork_server.errors import quoted
from tockwork_server.roles import Caller
from tockwork_tasks.workflow.definition.definition import Definition
from tockwork_tasks.workflow.definition.overridable import why_closed
from tockwork_tasks.workflow.engine.broadcasts import Broadcast
from tockwork_tasks.workflow.reader.tree import SettingPath, spelled


def require_to_set(caller: Caller, definition: Definition, path: SettingPath, text: str) -> None:
    if cause := why_closed(definition, path, text):
        caller.require("admin", f"{cause} So setting {quoted(spelled(path))}", field="settings")


def require_to_remove(caller: Caller, definition: Definition, found: Iterable[Broadcast]) -> None:
    """To take an admin's script away is to choose what runs, as much as to set one."""
    for each in found:
        if not caller.may(each.role) and why_closed(definition, each.path, each.value):
            what = f"{quoted(spelled(each.path))} of {each.cycle}/{each.namespace}"
            caller.require(each.role, f"Removing {what}, which {each.author!r} set,")
