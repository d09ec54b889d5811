"""A plan in a file or on standard input, and the line of each of its faults."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from tockwork.errors import TockworkError
from tockwork_cli.plans.json_reader import read_json
from tockwork_cli.plans.parsed import Parsed, Unreadable
from tockwork_cli.text_files import label_of, read_text
from tockwork_server.errors import Invalid, Refusal
from tockwork_tasks.plan import references
from tockwork_tasks.plan.model import full_form

LARGEST = 96 * 2**20

_JSON = (".json", ".jsonl", ".ndjson")


class PlanFile:
    def __init__(self, name: str) -> None:
        self.label = label_of(name)
        self._folder = Path(name).parent
        try:
            parsed = _parse(read_text(name, LARGEST), Path(name).suffix.lower())
        except Unreadable as error:
            raise Invalid(f"{self.label}:{error.line}: {_step_at(error.path)}{error}") from None
        self._lines = parsed.lines
        self._several = len(parsed.values) > 1
        self._given = parsed.values if self._several else next(iter(parsed.values), None)
        if not isinstance(self._given, dict | list):
            raise Invalid(
                f"{self.label}:1: There is no plan here. A plan is a step, such as "
                '{"task": "job.list"}, a list of steps, or an object with steps.'
            )
        self.plan = full_form(self._given)
        self._folder_faults: dict[int, str] = {}
        self._take_folders()

    def place(self, step: int | None, field: str | None = None) -> str:
        """FILE:LINE of a field in a step, or else of the nearest thing that holds it."""
        path: references.JsonPath = (0,) if step is None else self._path_of(step)
        for index, key in re.findall(r"\[(\d+)\]|([^.\[]+)", field or ""):
            if (*path, key or int(index)) not in self._lines:
                break
            path = (*path, key or int(index))
        return f"{self.label}:{self._lines.get(path, 1)}"

    def explained(self, fault: Mapping[str, Any]) -> dict[str, Any]:
        """The Hub refuses a `folder` that could not be read, but cannot know why."""
        own = self._folder_faults.get(fault["step"]) if fault["field"] == "args.folder" else None
        return {**fault, "message": own or fault["message"]}

    def describe(self, fault: Mapping[str, Any]) -> str:
        return f"{self.place(fault['step'], fault['field'])}: {self.explained(fault)['message']}"

    def with_lines(self, error: TockworkError) -> TockworkError:
        """The Hub's refusal of this plan, with the file and line of each fault."""
        if "faults" not in error.data:
            # Text that no call may hold, such as a NUL, is refused before the steps are read.
            field = str(error.data.get("field"))
            at = re.fullmatch(r"plan\.(?:steps\[(\d+)\]\.?)?(.*)", field, re.DOTALL)
            if not at:
                return error
            place = self.place(int(at[1]) + 1 if at[1] else None, at[2])
            return error.verbatim(f"{place}: {error.message}", **error.data)
        return error.verbatim("\n".join(map(self.describe, error.data["faults"])), **error.data)

    def _path_of(self, step: int) -> references.JsonPath:
        if self._several:
            return (step - 1,)
        if isinstance(self._given, list):
            return (0, step - 1)
        return (0, "steps", step - 1) if "steps" in (self._given or ()) else (0,)

    def _take_folders(self) -> None:
        steps = self.plan.get("steps")
        for number, step in enumerate(steps if isinstance(steps, list) else (), 1):
            match step:
                case {"task": "workflow.put" | "workflow.validate", "args": {"folder": _}}:
                    try:
                        step["args"] = _with_files(step["args"], self._folder)
                    except Refusal as refusal:
                        self._folder_faults[number] = f"Step {number} ({step['task']}): {refusal}"


def variables(settings: Iterable[str], defaults: Any) -> dict[str, Any]:
    """The values of --var K=V. V is text, unless it is JSON and the default is not text."""
    found = {}
    for setting in settings:
        name, equals, text = setting.partition("=")
        if not (name and equals):
            raise Invalid(f"--var takes NAME=VALUE, not {setting[:80]!r}.")
        default = defaults.get(name) if isinstance(defaults, dict) else None
        found[name] = text
        with suppress(ValueError, RecursionError):
            value = json.loads(text)
            exact = json.dumps(value, allow_nan=False) == text or isinstance(value, list | dict)
            if not isinstance(default, str) and (exact or default is not None):  # 1.10 is no 1.1
                found[name] = value
    return found


def _parse(text: str, suffix: str) -> Parsed:
    if suffix in _JSON:
        return read_json(text)
    if suffix not in (".yaml", ".yml") and re.match(r'\s*(\[\s*)?\{\s*"', text):
        return read_json(text)
    from tockwork_cli.plans.yaml_reader import read_yaml  # the library is slow to import

    return read_yaml(text)


def _step_at(path: references.JsonPath) -> str:
    match path:
        case (0, "steps", int(index), _, *_) | (0, int(index), _, *_):
            return f"Step {index + 1}: "
        case (int(index), *rest) if index > 0 or rest[:1] in (["task"], ["args"]):
            return f"Step {index + 1}: "
    return ""


def _with_files(args: dict[str, Any], beside: Path) -> dict[str, Any]:
    from tockwork_cli.output import say
    from tockwork_tasks.workflow.reader.folder import read_folder

    rest = dict(args)
    folder = rest.pop("folder")
    if not isinstance(folder, str) or references.names_in(folder) or "\0" in folder:
        raise Invalid("folder is the path of a folder, with no reference in it.")
    if {"source", "files", "definition"} & set(rest):
        raise Invalid("folder takes the place of source, files and definition. Remove those.")
    files = read_folder(beside / folder, say).as_arguments()
    return rest | dict(references.rewritten(files, lambda _, text: references.escape(text)))
