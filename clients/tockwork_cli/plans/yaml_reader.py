"""Reads YAML by the core schema of version 1.2, so `no`, `12:30` and dates stay text."""

import math
import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from tockwork_cli.plans.parsed import Parsed, Unreadable, require_shallow
from tockwork_tasks.plan.references import JsonPath

LARGEST = 8 * 2**20
MOST_FROM_ALIASES = 8 * 2**20  # characters

_WORDS = {"null": None, "true": True, "false": False}
_CONSTANTS = {"": None, "~": None} | {
    spelling: value
    for word, value in _WORDS.items()
    for spelling in (word, word.title(), word.upper())
}
_NUMBER = re.compile(
    r"(?P<integer>[-+]?[0-9]{1,99})|(?P<based>0o[0-7]{1,99}|0x[0-9a-fA-F]{1,99})"
    r"|[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"
)
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
_STANDARD_TAG = re.compile(r"tag:yaml\.org,2002:(str|int|float|bool|null|seq|map)")
_NEEDS_QUOTES = re.compile(r": +[*@]|[{\[].*\$\{")
_ADVICE = " Put quotes around a text that begins with * or @, or has ${ inside { } or [ ]."


def read_yaml(text: str) -> Parsed:
    if len(text) > LARGEST:
        raise Unreadable("A plan in YAML has at most 8 MiB. Split it, or write it as JSON.", 1)
    builder = _Builder(YAML(typ="safe", pure=True).parse(text))
    try:
        return builder.build()
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = "".join(text.split("\n")[mark.line : mark.line + 1])[:1000]
        advice = _ADVICE if _NEEDS_QUOTES.search(line) else ""
        message = f"This is not YAML: {error.problem or error.context}.{advice}"
        raise Unreadable(message, mark.line + 1, builder.path) from None
    except ReaderError as error:
        line_number = text.count("\n", 0, error.position) + 1
        raise Unreadable("YAML does not take control characters.", line_number) from None
    except AssertionError:  # which is how the library refuses a version
        raise Unreadable("A plan is YAML 1.2. Remove the %YAML line.", 1) from None


class _Builder:
    def __init__(self, stream: Iterator[Any]) -> None:
        self.path: JsonPath = ()
        self._stream = stream
        self._parsed = Parsed()
        self._anchors: dict[str, tuple[Any, int, int]] = {}  # value, size and height
        self._size = 0
        self._from_aliases = 0
        self._deepest = 0

    def build(self) -> Parsed:
        values = self._parsed.values
        for event in self._stream:
            if isinstance(event, events.NodeEvent):
                path = (len(values),)
                self._parsed.lines[path] = _line(event)
                if (value := self._node(event, path)) is not None:
                    values.append(value)
        return self._parsed

    def _node(self, event: Any, path: JsonPath) -> Any:
        self.path = path
        require_shallow(path, _line(event))
        if isinstance(event, events.AliasEvent):
            return self._alias(event, path)
        if event.tag and not _STANDARD_TAG.fullmatch(event.tag):
            message = f"A plan takes no tag such as {event.tag[:60]}. Put quotes around the text."
            raise Unreadable(message, _line(event), path)
        size, deepest = self._size, self._deepest
        self._size += 4 + len(getattr(event, "value", ""))
        self._deepest = len(path)
        if isinstance(event, events.ScalarEvent):
            value = _scalar(event, path)
        elif isinstance(event, events.SequenceStartEvent):
            value = self._list(path)
        else:
            value = self._mapping(path)
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - size, self._deepest - len(path)
        self._deepest = max(self._deepest, deepest)
        return value

    def _alias(self, event: Any, path: JsonPath) -> Any:
        if event.anchor not in self._anchors:
            message = f"*{event.anchor[:60]} names no anchor that is complete by here.{_ADVICE}"
            raise Unreadable(message, _line(event), path)
        value, size, height = self._anchors[event.anchor]
        require_shallow(path + (0,) * height, _line(event))
        self._deepest = max(self._deepest, len(path) + height)
        self._size += size
        self._from_aliases += size
        if self._from_aliases > MOST_FROM_ALIASES:
            raise Unreadable("Aliases may add at most 8 MiB to a plan.", _line(event), path)
        return value

    def _list(self, path: JsonPath) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self._stream), events.SequenceEndEvent):
            self._parsed.lines[*path, len(items)] = _line(event)
            items.append(self._node(event, (*path, len(items))))
        return items

    def _mapping(self, path: JsonPath) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(key := next(self._stream), events.MappingEndEvent):
            if not isinstance(key, events.ScalarEvent):
                raise Unreadable(f"A key must be plain text.{_ADVICE}", _line(key), path)
            self._size += len(key.value)
            self._parsed.note_key((*path, key.value), _line(key))
            value = self._node(next(self._stream), (*path, key.value))
            if key.value != "<<" or key.style:
                own[key.value] = value
                continue
            for each in reversed(value) if isinstance(value, list) else [value]:
                if not isinstance(each, dict):
                    raise Unreadable("<< takes a mapping, or a list of them.", _line(key), path)
                merged |= each
        return merged | own


def _scalar(event: Any, path: JsonPath) -> Any:
    text = event.value
    if event.tag.endswith(":str") if event.tag else event.style:
        return text
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    number = _NUMBER.fullmatch(text)
    if number and (number["integer"] or number["based"]):
        return int(text, 10 if number["integer"] else 0)
    if _NOT_FINITE.fullmatch(text) or (number and not math.isfinite(float(text))):
        raise Unreadable("A number must be finite. Put quotes around text.", _line(event), path)
    return float(text) if number else text


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
