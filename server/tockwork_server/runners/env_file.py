"""Reading a job's `env_file`. Jobs' processes import this, and no message repeats what it holds."""

import os
import re

LARGEST = 120_000  # bytes; Linux takes 128 KiB in one variable

_GAP = r"[^\S\n]"
_SKIPPED = re.compile(r"(?:\s+|#.*)*+")
_ENTRY = re.compile(
    rf"""(?:export{_GAP}+)? (?P<name>[A-Za-z_][A-Za-z0-9_]*) {_GAP}* =
    (?: {_GAP}* '(?P<single>[^']*)'
      | {_GAP}* "(?P<double>(?:[^"\\]|\\(?s:.))*+)"
      | (?!{_GAP}*['"]) (?P<bare>(?:\S+|{_GAP}++(?=[^\s\#]))*+) )
    (?:{_GAP}++(?:\#.*)?)? $""",
    re.VERBOSE | re.MULTILINE,
)
_ESCAPE = re.compile(r'\\(["\\$`])')


class BadEnvFile(Exception):
    """Its text is a sentence for the job's `error`."""


def locate(name: str, folder: str | os.PathLike[str]) -> str:
    return os.path.join(folder, os.path.expanduser(name))  # noqa: PTH111, PTH118


def read(path: str) -> dict[str, str]:
    text, variables = _text_of(path), {}
    at = _skip(text, 0)
    while at < len(text):
        entry = _ENTRY.match(text, at)
        if not entry or "\0" in entry[0] or entry["name"].startswith("TOCKWORK_"):
            line = text.count("\n", 0, at) + 1
            raise BadEnvFile(f"Line {line} of its env_file, {path}, {_fault(entry)}")
        double = entry["double"] and _ESCAPE.sub(r"\1", entry["double"])
        variables[entry["name"]] = entry["single"] or double or (entry["bare"] or "").strip()
        at = _skip(text, entry.end())
    return variables


def _text_of(path: str) -> str:
    where = f"Its env_file, {path},"
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113
            raise BadEnvFile(f"{where} is not a plain file.")
        if os.path.getsize(path) > LARGEST:  # noqa: PTH202
            raise BadEnvFile(f"{where} is over {LARGEST:,} bytes.")
        with open(path, encoding="utf-8-sig") as file:  # noqa: PTH123
            return file.read()
    except OSError as error:
        raise BadEnvFile(f"{where} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadEnvFile(f"{where} is not UTF-8. Save it in that encoding.") from None


def _skip(text: str, at: int) -> int:
    skipped = _SKIPPED.match(text, at)
    return skipped.end() if skipped else at


def _fault(entry: re.Match[str] | None) -> str:
    if entry is None:
        return "is not NAME=value. A value that begins with a quote must end with it."
    if "\0" in entry[0]:
        return "holds a NUL, which no variable can."
    return "sets a name that begins with TOCKWORK_. Those are the Hub's."
