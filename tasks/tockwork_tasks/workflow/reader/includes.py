"""Puts each `%include` line's file in its place. Paths start at the workflow's folder."""

import re
from collections.abc import Iterator
from functools import cache

from tockwork_server.errors import did_you_mean, quoted
from tockwork_tasks.workflow.reader.bundle import Bundle, inner_path
from tockwork_tasks.workflow.reader.rendered import LineOrigin, Rendered, check_length
from tockwork_tasks.workflow.reader.tree import Place

MAX_NESTING = 50

_INCLUDE = re.compile(r"\s*%include\s+(.*)")


def with_includes(bundle: Bundle, main: str) -> Rendered:
    @cache
    def read(path: str) -> Rendered:
        return Rendered.plain(bundle.text(path).removesuffix("\n").removesuffix("\r"), path)

    def inlined(trail: tuple[str, ...]) -> Iterator[tuple[str | None, LineOrigin]]:
        """An `%include` line comes as None, so that it counts towards the limit too."""
        file = read(trail[-1])
        for text, origin in zip(file.lines, file.origins, strict=True):
            match = _INCLUDE.match(text)
            yield None if match else text, origin
            if match:
                path = _included(bundle, match[1].strip(), Place(origin.file, origin.line), trail)
                yield from inlined((*trail, path))

    if b"%include" not in bundle.files[main].data:
        return read(main)
    whole = Rendered([], [])
    characters = 0
    for count, (text, origin) in enumerate(inlined((main,)), 1):
        if text is not None:
            whole.lines.append(text)
            whole.origins.append(origin)
            characters += len(text)
        check_length(count, characters)
    return whole


def _included(bundle: Bundle, written: str, place: Place, trail: tuple[str, ...]) -> str:
    name = written.strip("'\"")
    if written not in (name, f"'{name}'", f'"{name}"'):
        raise place.invalid("The quotes of this %include do not match, or something follows them.")
    path = inner_path(name)
    if path is None:
        raise place.invalid(f"%include {quoted(name)} is not inside the workflow's folder.")
    if path not in bundle.files:
        raise place.invalid(
            f"The workflow has no file {quoted(name)} to include.{did_you_mean(path, bundle.files)}"
        )
    if path in trail:
        raise place.invalid(f"{quoted(path)} includes itself: {' > '.join((*trail, path))}.")
    if len(trail) > MAX_NESTING:
        raise place.invalid(f"Includes are nested more than {MAX_NESTING} deep.")
    return path
