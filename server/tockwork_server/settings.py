"""`tockwork.toml`: checked against its schema, and read again whenever it changes."""

import json
import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from tockwork_schemas import load_type
from tockwork_server import open_files
from tockwork_server.errors import Invalid
from tockwork_server.notices import desktop, notifiers
from tockwork_server.validation import Checker, check_plain

Settings = dict[str, dict[str, Any]]  # by section, with the schema's defaults


class LiveSettings:
    """The settings in force, by section."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._seen: object = "nothing yet"
        self._sections: Settings = {"node": {}}
        self.overrides: dict[str, Any] = {}  # set by node.settings
        self.node: dict[str, Any] = {}  # the file's `[node]`, under the overrides

    def __getitem__(self, section: str) -> dict[str, Any]:
        return self._sections[section]

    def take(self, sections: Settings) -> None:
        self._sections = sections | {"node": _within_limits(sections["node"])}
        self.override(self.overrides)

    def override(self, overrides: dict[str, Any]) -> None:
        self.overrides, self.node = overrides, self._sections["node"] | _within_limits(overrides)

    def read_if_changed(self) -> Settings | None:
        stamp = stamp_of(self._path)
        if stamp == self._seen:
            return None
        self._seen = stamp
        try:
            return parse(self._path.read_text("utf-8-sig") if stamp else "")
        except OSError as error:
            raise Invalid(f"It cannot be read: {error.strerror}.") from error
        except UnicodeDecodeError as error:
            raise Invalid("It is not UTF-8 text. Save it as UTF-8.") from error


def _within_limits(node: dict[str, Any]) -> dict[str, Any]:
    return node | {"slots": open_files.room_for(node["slots"])} if "slots" in node else node


def read(path: Path) -> Settings:
    """The settings in a file, read once. A refusal names the file."""
    try:
        return LiveSettings(path).read_if_changed() or {}
    except Invalid as error:
        raise Invalid(f"{path}: {error}", field=error.field) from error


def stamp_of(path: Path) -> object:
    """What differs once a file has changed. None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns


def parse(text: str) -> Settings:
    try:
        document = json.loads(json.dumps(tomllib.loads(text), default=str))  # dates become text
    except (ValueError, RecursionError) as error:
        raise Invalid(f"It is not valid TOML: {error}.") from error
    notifiers.check(document.get("notifiers", {}))
    check_plain(document)
    _refuse_unquoted_dots(document.get("job_types"))
    checker = _checker()
    checker.check(document)
    sections = {
        name: Checker(schema).with_defaults(document.get(name, {}))
        for name, schema in checker.schema["properties"].items()
    }
    sections["node"].setdefault("slots", max(16, 2 * (os.cpu_count() or 1)))
    if not sections["notifiers"] and desktop.is_possible():
        sections["notifiers"] = {"desktop": {"url": desktop.URL}}
    return sections


def _refuse_unquoted_dots(job_types: Any) -> None:
    """TOML reads [job_types.a.b] as a table within a table."""
    for name, entry in job_types.items() if isinstance(job_types, dict) else ():
        path = [name]
        while isinstance(entry, dict) and entry and not {"argv", "python"} & set(entry):
            key, entry = next(iter(entry.items()))
            path.append(key)
        if isinstance(entry, dict) and entry and path[1:2] not in ([], ["args"], ["env"]):
            raise Invalid(
                f'A name with dots needs quotes: write [job_types."{".".join(path)}"].',
                field=f"job_types.{name}",
            )


@cache
def _checker() -> Checker:
    return Checker(load_type("settings"), noun="setting", discreet=True)
