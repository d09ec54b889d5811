"""`tockwork.toml`: checked against its schema, and read again whenever it changes."""

import json
import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from tockwork_schemas import load_type
from tockwork_server.errors import Invalid
from tockwork_server.validation import Checker, check_plain

Settings = dict[str, dict[str, Any]]  # by section, with the schema's defaults


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._seen: object = "nothing yet"

    def read_if_changed(self) -> Settings | None:
        try:
            status = self._path.stat()
            stamp: object = (status.st_ino, status.st_size, status.st_ctime_ns)
        except OSError:
            stamp = None
        if stamp == self._seen:
            return None
        self._seen = stamp
        try:
            return parse(self._path.read_text("utf-8-sig") if stamp else "")
        except OSError as error:
            raise Invalid(f"It cannot be read: {error.strerror}.") from error
        except UnicodeDecodeError as error:
            raise Invalid("It is not UTF-8 text. Save it as UTF-8.") from error


def parse(text: str) -> Settings:
    try:
        document = json.loads(json.dumps(tomllib.loads(text), default=str))  # dates become text
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Invalid(f"It is not valid TOML: {error}.") from error
    check_plain(document)
    checker = _checker()
    checker.check(document)
    sections = {
        name: Checker(schema).with_defaults(document.get(name, {}))
        for name, schema in checker.schema["properties"].items()
    }
    sections["node"].setdefault("slots", max(16, 2 * (os.cpu_count() or 1)))
    return sections


@cache
def _checker() -> Checker:
    return Checker(load_type("settings"), noun="setting")
