"""What a Python worker calls for an `http` job."""

import asyncio
import hashlib
import sys
import time
from collections.abc import Collection
from http.client import responses
from pathlib import Path
from typing import Any

from tockwork_server.errors import Invalid
from tockwork_server.runners import env_file
from tockwork_server.runners.http import request
from tockwork_server.runners.http.exchange import LARGEST_BODY, NoAnswer, Response, fetch
from tockwork_server.runners.masking import Mask

SUCCESSES = range(200, 300)
LOGGED = 2**16  # characters of a body
LOGGED_OF_A_FAILURE = 300  # which a notice shows


def run(**args: Any) -> dict[str, Any]:
    """The working folder is the base folder."""
    mask, began = Mask(()), time.monotonic()
    expect = args.get("expect", {})
    status = expect.get("status", SUCCESSES)
    wanted = status if isinstance(status, Collection) else [status]
    try:
        name = args.get("env_file")
        secrets = env_file.read(env_file.locate(name, Path.cwd())) if name else {}
        mask = Mask([*secrets.values(), *request.secrets_as_sent(args, secrets)])
        answer = asyncio.run(fetch(request.read(args, secrets), wanted, args["timeout"]))
    except (env_file.BadEnvFile, Invalid, NoAnswer) as error:
        sys.exit(mask.text(str(error)))
    seconds, shown = round(time.monotonic() - began, 3), mask.text(answer.text)
    if fault := _fault(answer, wanted, expect.get("text")):
        _log(" ".join(shown[:LOGGED].split())[:LOGGED_OF_A_FAILURE])
        sys.exit(mask.text(fault))
    _log(_shortened(shown))
    return {"status": answer.status, "seconds": seconds}


def _fault(answer: Response, wanted: Collection[int], text: str | None) -> str | None:
    said = f"{answer.host} answered {answer.status} {responses.get(answer.status, '')}".rstrip()
    if answer.status in wanted:
        if text is None or text in answer.text:
            return None
        where = "" if answer.is_whole else f" in the first {LARGEST_BODY // 2**20} MiB"
        return f"{said}, but without the expected text{where}."
    if (target := answer.location) and target.host:
        return (
            f"{said}, a redirect to {target.origin()} that is not followed. "
            "Give the final URL, or expect that status."
        )
    return f"{said}." if wanted is SUCCESSES else f"{said}, not {' or '.join(map(str, wanted))}."


def _shortened(text: str) -> str:
    """The digest lets a schedule notice a change in the part that is left out."""
    if len(text) <= LOGGED:
        return text
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    return f"{text[:LOGGED]}\n[{len(text) - LOGGED:,} more characters; SHA-256 of all: {digest}]"


def _log(text: str) -> None:
    if text:
        sys.stdout.write(text.removesuffix("\n") + "\n")
