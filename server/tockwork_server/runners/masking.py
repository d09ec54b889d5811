"""Masking secrets in what a job prints, before it reaches a log. Jobs' processes import this."""

import html
import json
import os
import re
import signal
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import quote, quote_plus

MASK = b"***"
SHORTEST = 4  # characters; masking a value such as 1 would show it, and spoil the rest
CHUNK = 2**16


class Mask:
    """Replaces each value, each line of one, and the usual escaped spellings of those."""

    def __init__(self, values: Iterable[str]) -> None:
        parts = {part.strip() for value in values for part in (value, *value.splitlines())}
        forms = {form for part in parts if len(part) >= SHORTEST for form in _spellings(part)}
        self.spellings = sorted(forms, key=lambda form: len(form.encode()), reverse=True)
        self._secrets = [form.encode() for form in self.spellings]
        self._any = re.compile(b"|".join(map(re.escape, self._secrets)) or b"(?!)")

    def text(self, text: str) -> str:
        masked = self._any.sub(MASK, text.encode(errors="surrogatepass"))
        return masked.decode(errors="surrogatepass")

    def json(self, value: Any) -> Any:
        """A copy, with all its texts masked."""
        if isinstance(value, dict):
            return {self.json(key): self.json(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self.json(each) for each in value]
        return self.text(value) if isinstance(value, str) else value

    def stream(self, chunks: Iterable[bytes]) -> Iterable[bytes]:
        """Passes each chunk on at once, less an end that the next might make into a secret."""
        held = b""
        for chunk in chunks:
            data = held + chunk
            end = min((_start_of_part(data, each) for each in self._secrets), default=len(data))
            for match in self._any.finditer(data):
                if match.start() < end < match.end():
                    end = match.start()
            yield self._any.sub(MASK, data[:end])
            held = data[end:]
        yield self._any.sub(MASK, held)


def start_filter(mask: Mask, output: int) -> tuple[int, int]:
    """Gives a pipe that leads to `output` through the mask, and one that ends when all has passed.

    The filter is no child of the caller's, which may wait for all of those. It lasts as long as
    anything can write to it, and sits out the signals that end a job, to pass on its last words.
    """
    (source, sink), (drained, draining) = os.pipe(), os.pipe()
    if child := os.fork():
        os.close(source)
        os.close(draining)
        os.waitpid(child, 0)
        return sink, drained
    try:
        for name in ("SIGTERM", "SIGHUP", "SIGINT", "SIGUSR1", "SIGUSR2"):
            signal.signal(signal.Signals[name], signal.SIG_IGN)
        if not os.fork():
            _close_all_but(source, output, draining)
            for data in mask.stream(iter(lambda: os.read(source, CHUNK), b"")):
                _write(output, data)
    finally:
        os._exit(0)


def _spellings(text: str) -> set[str]:
    """As it is, in JSON, in Python's messages, in a URL, in HTML, and under bash's `set -x`."""
    in_quotes = json.dumps(text), json.dumps(text, ensure_ascii=False), repr(text)
    in_urls = quote(text), quote(text, safe=""), quote_plus(text)
    others = html.escape(text), text.replace("'", "'\\''")
    return {text, *(each[1:-1] for each in in_quotes), *in_urls, *others}


def _start_of_part(data: bytes, secret: bytes) -> int:
    """From where the data ends in an unfinished secret; or else its length."""
    start = max(len(data) - len(secret), -1)
    while (start := data.find(secret[:1], start + 1)) >= 0:
        if secret.startswith(data[start:]):
            return start
    return len(data)


def _close_all_but(*kept: int) -> None:
    for fd in set(map(int, os.listdir("/dev/fd"))).difference(kept):  # noqa: PTH208
        with suppress(OSError):
            os.close(fd)


def _write(fd: int, data: bytes) -> None:
    with suppress(OSError):  # on a full disk the job lives, and its log goes on when there is room
        while data:
            data = data[os.write(fd, data) :]
