"""A workflow written as JSON, turned into the tree of settings that a flow.cylc would give."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from tockwork_schemas import load_type
from tockwork_server.errors import Invalid
from tockwork_server.validation import Checker, check_plain
from tockwork_tasks.workflow.definition.bounds import AS_DEFINED, Bounds
from tockwork_tasks.workflow.definition.build import define
from tockwork_tasks.workflow.definition.definition import Definition
from tockwork_tasks.workflow.definition.settings import ARGS, COMMAND
from tockwork_tasks.workflow.reader.check import Checked
from tockwork_tasks.workflow.reader.rendered import split_lines
from tockwork_tasks.workflow.reader.tree import Line, Place, Section, Setting, SettingPath
from tockwork_tasks.workflow.reader.values import parameter_values, texts

ROOT_PATH = "definition"

# Where each key leads. One that is not listed has its setting's name, with _ for a space.
_WORKFLOW: dict[str, SettingPath] = {
    "title": ("meta", "title"),
    "description": ("meta", "description"),
    "allow_implicit_tasks": ("scheduler", "allow implicit tasks"),
    "parameter_templates": ("task parameters", "templates"),
    "xtriggers": ("scheduling", "xtriggers"),
    "sequential_xtriggers": ("scheduling", "sequential xtriggers"),
    "events": ("scheduler", "events"),
    "mail": ("scheduler", "mail"),
}
_CYCLING: dict[str, SettingPath] = {
    "mode": ("scheduling", "cycling mode"),
    "initial": ("scheduling", "initial cycle point"),
    "final": ("scheduling", "final cycle point"),
    "stop_after": ("scheduling", "stop after cycle point"),
    "hold_after": ("scheduling", "hold after cycle point"),
    "runahead": ("scheduling", "runahead limit"),
    "time_zone": ("scheduler", "cycle point time zone"),
    "point_format": ("scheduler", "cycle point format"),
}
_TASK: dict[str, SettingPath] = {
    "title": ("meta", "title"),
    "description": ("meta", "description"),
    "retry_delays": ("execution retry delays",),
    "time_limit": ("execution time limit",),
    "work_directory": ("work sub-directory",),
    "skip_outputs": ("skip", "outputs"),
    **{
        f"{stage}_script": (f"{stage}-script",)
        for stage in ("init", "env", "pre", "post", "err", "exit")
    },
}
_SPECIAL = ("sequential", "clock_expire", "external_trigger")
_OWN_NAMES = ("environment", "directives", "outputs", "xtriggers", "parameter_templates")


class _JsonPlace(Place):
    def term(self, in_flow_cylc: str, in_json: str) -> str:
        return in_json


def define_json(data: Any, *, now: float, bounds: Bounds = AS_DEFINED) -> Definition:
    """As `define`. An error begins with the path of the value, such as definition.tasks.a.args."""
    check_plain(data)
    _checker().check(data, ROOT_PATH)
    try:
        definition = define(Checked(_tree(data)), now=now, bounds=bounds)
        _check_arguments(definition)
    except Invalid as error:
        raise Invalid(error.message, field=ROOT_PATH) from None
    return definition


def _check_arguments(definition: Definition) -> None:
    for name in definition.tasks:
        settings = definition.runtime.settings(name)
        if (args := settings.setting(ARGS)) and not settings.setting(COMMAND):
            raise args.place.invalid(f"{name} has arguments but no command to give them to.")


@cache
def _checker() -> Checker:
    return Checker(load_type("workflow_definition"), "key")


def _tree(data: dict[str, Any]) -> Section:
    tree = Section(_JsonPlace(ROOT_PATH, 0))
    for key, value in data.items():
        where = f"{ROOT_PATH}.{key}"
        if key == "graph":
            _put_graph(tree, value, where)
        elif key == "cycling":
            for name, each in value.items():
                _put(tree, _CYCLING[name], str(each), f"{where}.{name}")
        elif key == "operator_variables":
            _put(tree, ("meta", "operator variables"), ", ".join(value), where)
        elif key == "parameters":
            _put_parameters(tree, value, where)
        elif key == "queues":
            for name, queue in value.items():
                _put_all(tree, ("scheduling", "queues", name), "", queue, f"{where}.{name}")
        elif key == "tasks":
            for name, task in value.items():
                _put_task(tree, name, task, f"{where}.{name}")
        else:
            _put_all(tree, _WORKFLOW[key], key, value, where)
    return tree


def _put_graph(tree: Section, graph: str | Mapping[str, str], where: str) -> None:
    for recurrence, text in ({"R1": graph} if isinstance(graph, str) else graph).items():
        file = where if isinstance(graph, str) else f"{where}.{recurrence}"
        rows = split_lines(text)
        lines = tuple(
            Line(line, _JsonPlace(file, number if len(rows) > 1 else 0))
            for number, line in enumerate(rows, 1)
            if line.strip()
        )
        section = _section(tree, ("scheduling", "graph"), where)
        section.settings[recurrence] = Setting(_JsonPlace(file, 0), text=text, value=lines)


def _put_parameters(tree: Section, parameters: Mapping[str, Any], where: str) -> None:
    for name, given in parameters.items():
        text = given if isinstance(given, str) else ", ".join(map(str, given))
        try:
            values = parameter_values(text)
        except ValueError as error:
            raise _JsonPlace(f"{where}.{name}", 0).invalid(str(error)) from None
        _put(tree, ("task parameters", name), list(values), f"{where}.{name}")


def _put_task(tree: Section, name: str, task: dict[str, Any], where: str) -> None:
    section = _section(tree, ("runtime", name), where)
    if COMMAND in task and "script" in task:
        raise section.place.invalid("A task runs either a command or a script. Remove one.")
    for key, value in task.items():
        if key == ARGS:
            _put(section, (ARGS,), value, f"{where}.{key}")
        elif key not in _SPECIAL:
            path = _TASK.get(key, (key.replace("_", " "),))
            _put_all(section, path, key, value, f"{where}.{key}")
        elif value:
            _put_special(tree, name, key, value, f"{where}.{key}")


def _put_special(tree: Section, heading: str, key: str, value: object, where: str) -> None:
    special = _section(tree, ("scheduling", "special tasks"), where).settings
    setting = special.setdefault(key.replace("_", "-"), Setting(_JsonPlace(where, 0), value=[]))
    setting.value += [name if value is True else f"{name}({value})" for name in texts(heading)]


def _put_all(section: Section, path: SettingPath, key: str, value: Any, where: str) -> None:
    if not isinstance(value, dict):
        _put(section, path, value, where)
        return
    _section(section, path, where)
    for name, each in value.items():
        setting = name if key in _OWN_NAMES else name.replace("_", " ")
        _put(section, (*path, setting), each, f"{where}.{name}")


def _put(section: Section, path: SettingPath, value: Any, where: str) -> None:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    typed = tuple(value) if isinstance(value, list) else value
    setting = Setting(_JsonPlace(where, 0), text=text, value=typed)
    _section(section, path[:-1], where).settings[path[-1]] = setting


def _section(section: Section, path: SettingPath, where: str) -> Section:
    for name in path:
        section = section.sections.setdefault(name, Section(_JsonPlace(where, 0)))
    return section
