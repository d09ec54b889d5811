"""The settings that a call of broadcast.put carries, read and checked."""

import re
from typing import NamedTuple

from tockwork_server.errors import Invalid, TooLarge, in_field, quoted
from tockwork_server.handlers import Call
from tockwork_tasks.workflow.definition.settings import ENVIRONMENT
from tockwork_tasks.workflow.reader.overrides import override_path, read_override
from tockwork_tasks.workflow.reader.tree import SettingPath, spelled

MOST_BROADCASTS = 10_000  # of one call
MOST_CHARACTERS = 16 * 2**20
LONGEST_NAME = 200

_VARIABLE = re.compile(r"\s*\[\s*environment\s*\][^=]*=(.*)", re.DOTALL)
_CONTROL = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]")


class GivenValue(NamedTuple):
    text: str
    literal: bool


class GivenSettings(NamedTuple):
    by_path: dict[SettingPath, GivenValue]
    warnings: list[str]


def read_values(call: Call) -> GivenSettings:
    """It needs no workflow, so it also vets a call that is stored for later."""
    args, found = call.args, GivenSettings({}, [])
    settings, env = args.get("settings", ()), args.get("env", {})
    if not (settings or env):
        raise Invalid("Give a setting, such as [environment]ANSWER=42.", field="settings")
    _check_size([*settings, *env.values()], len(args["points"]) * len(args["namespaces"]))
    with in_field("settings"):
        for assignment in settings:
            _add(found, assignment, literal=not call.caller.may("admin"))
        for path, value in found.by_path.items():
            _check_lines(path, value.text)
    with in_field("env"):
        for name, text in env.items():
            if (path := override_path(f"[{ENVIRONMENT}]{name}")) != (ENVIRONMENT, name):
                raise Invalid(f"{quoted(name)} cannot name an environment variable.")
            found.by_path[path] = GivenValue(text, literal=True)
    return found


def read_paths(call: Call) -> list[SettingPath]:
    with in_field("settings"):
        return list(dict.fromkeys(map(override_path, call.args["settings"])))


def _add(found: GivenSettings, assignment: str, *, literal: bool) -> None:
    try:
        checked = read_override(assignment)
    except Invalid:
        if not (literal and (variable := _VARIABLE.fullmatch(assignment))):
            raise
        # Its quotes do not enclose it, so they are part of the text.
        found.by_path[override_path(assignment)] = GivenValue(variable[1].strip(), literal=True)
        return
    if checked.blockers:
        raise Invalid(checked.blockers[0])
    found.warnings.extend(checked.warnings)
    for path, setting in checked.tree.walk():
        found.by_path[path] = GivenValue(setting.text, literal and path[0] == ENVIRONMENT)


def _check_size(texts: list[str], copies: int) -> None:
    if len(texts) * copies > MOST_BROADCASTS or sum(map(len, texts)) * copies > MOST_CHARACTERS:
        raise TooLarge(
            f"Settings times points times namespaces may come to {MOST_BROADCASTS:,} broadcasts "
            f"and {MOST_CHARACTERS >> 20} MiB. Name a family, or all cycles.",
            field="settings",
        )


def _check_lines(path: SettingPath, text: str) -> None:
    if len(path[-1]) > LONGEST_NAME or _CONTROL.search(path[-1]):
        raise Invalid(
            f"The name {quoted(path[-1])} must be one line of at most {LONGEST_NAME} characters."
        )
    if path[0] == "directives" and _CONTROL.search(text):
        raise Invalid(f"The value of {quoted(spelled(path))} must be one line of plain text.")
