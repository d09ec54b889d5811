"""The `[runtime]` settings of a broadcast, each spelled as `[environment]ANSWER=42`."""

import re
from typing import Any

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.workflow.reader import values
from tockwork_tasks.workflow.reader.check import Checked, check, known_spec, known_table
from tockwork_tasks.workflow.reader.deprecations import Upgrader
from tockwork_tasks.workflow.reader.flow_settings import RUNTIME
from tockwork_tasks.workflow.reader.parser import parse
from tockwork_tasks.workflow.reader.rendered import Rendered, split_lines
from tockwork_tasks.workflow.reader.specs import spec_at
from tockwork_tasks.workflow.reader.tree import Line, Place, Section, Setting, SettingPath, spelled

_ASSIGNMENT = re.compile(r"((?:\s*\[[^\[\]]*\]){0,10}+)([^=\[][^=]*)(?:=(.*))?", re.DOTALL)


def read_override(assignment: str) -> Checked:
    """One setting, in a tree shaped like a task's section. `tree.walk()` gives it with its path.

    Unlike in a file, a `#` in unquoted text starts no comment.
    """
    tree, has_value = _as_tree(assignment)
    if not has_value:
        raise tree.place.invalid("It needs a value, as in [environment]ANSWER=42.")
    checked = _checked(tree)
    for path, setting in tree.walk():
        spec = spec_at(RUNTIME, *path)
        if spec.kind is values.text and not spec.choices and not _is_quoted(setting):
            setting.value = setting.text = setting.last_written()
    return checked


def override_path(assignment: str) -> SettingPath:
    """The path of the setting to cancel. A value, if there is one, does not matter."""
    tree, _ = _as_tree(assignment)
    Upgrader().runtime(tree)
    for path, _setting in tree.walk():
        table = RUNTIME
        for depth in range(1, len(path)):
            table = known_table(table, path[:depth], tree.place)
        known_spec(table, path, tree.place)
        return path
    raise tree.place.invalid("This setting is obsolete, so no broadcast holds it.")


def tree_of(path: SettingPath, text: str, *, literal: bool) -> Section:
    """A setting again, from the path and `text` that read_override gave it."""
    place, value = Place("A broadcast", 0), typed(path, text)
    tree = Section(place, {path[-1]: Setting(place, text=text, value=value, literal=literal)})
    return Section(place, sections={path[0]: tree}) if path[1:] else tree


def typed(path: SettingPath, text: str) -> Any:
    kind = spec_at(RUNTIME, *path).kind
    return text if kind is values.text else kind(text)


def assignments_in(text: str, file: str) -> list[str]:
    """The settings of a broadcast file, checked, each as read_override takes it."""
    checked = _checked(parse(Rendered.plain(text, file)))
    return [
        f"{spelled(path)}={setting.last_written() if _is_quoted(setting) else setting.text}"
        for path, setting in checked.tree.walk()
    ]


def _is_quoted(setting: Setting) -> bool:
    return setting.last_written().startswith(("'", '"'))


def _as_tree(assignment: str) -> tuple[Section, bool]:
    match = _ASSIGNMENT.fullmatch(assignment.strip())
    if not match:
        raise Invalid(f"{quoted(assignment)} is not a setting, such as [environment]ANSWER=42.")
    place = Place(f"The setting {quoted(match[1] + match[2].strip())}", 0)
    tree = section = Section(place)
    for name in re.findall(r"\[([^\]]*)\]", match[1]):
        section = section.sections.setdefault(name.strip(), Section(place))
    written = [Line(text, place) for text in split_lines((match[3] or "").strip())]
    section.settings[match[2].strip()] = Setting(place, [written])
    return tree, match[3] is not None


def _checked(tree: Section) -> Checked:
    if "inherit" in tree.settings:
        raise tree.settings["inherit"].place.invalid("A broadcast cannot change inheritance.")
    upgrader = Upgrader()
    upgrader.runtime(tree)
    checked = check(tree, RUNTIME, refused="it")
    return Checked(tree, [*upgrader.warnings.values(), *checked.warnings], checked.blockers)
