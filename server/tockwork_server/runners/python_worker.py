"""The program of a warm Python worker. It runs one function at a time, as the Hub asks.

Requests and replies are lines of JSON on a socket, whose other end is `python_link.py`. An outcome
also goes to the attempt's status file, so it is kept if the Hub is gone by then.
"""

import errno
import importlib
import json
import os
import posix
import sys
import threading
import time
import traceback
from collections.abc import Coroutine
from contextlib import suppress
from types import TracebackType
from typing import Any, TextIO

from tockwork_server.runners import claim_file

LARGEST_RESULT = 2**20
DEEPEST_RESULT = 64

_strict_json = json.JSONEncoder(allow_nan=False).encode


def main() -> None:
    channel, tickets, hub = map(int, sys.argv[1:])
    os.set_inheritable(channel, False)
    os.set_inheritable(tickets, False)
    del sys.argv[1:]
    sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")  # type: ignore[union-attr]
    sources, threads = _Sources(), threading.active_count()
    replies = os.fdopen(channel, "w", closefd=False)
    with suppress(ConnectionError), os.fdopen(channel, "rb") as requests:
        for line in requests:
            first, *others = json.loads(line)
            # A thread that a job left behind would print into the next job's log.
            if threading.active_count() > threads or sources.changed(first["function"]):
                break  # the Hub asks a new worker
            began, answers = time.monotonic(), [_serve(first, hub)]
            for request in others:
                if threading.active_count() > threads or not _draw(tickets):
                    break
                answers.append(_serve(request, hub))
            replies.write(f"[{time.monotonic() - began},{','.join(map(str, answers))}]\n")
            replies.flush()
    os._exit(0)  # without waiting for threads that a job left behind


def _draw(tickets: int) -> bool:
    try:
        return bool(os.read(tickets, 1))
    except BlockingIOError:
        return False


class _Sources:
    """The files that jobs have imported, less those of other installed packages."""

    def __init__(self) -> None:
        self._started = time.time()
        self._seen = set(sys.modules)
        self._files: list[str] = []

    def changed(self, function: str) -> bool:
        package = function.partition(":")[0].partition(".")[0]
        for name in sys.modules.keys() - self._seen:
            self._seen.add(name)
            # Asking a lazy module for an attribute would run its code.
            with suppress(AttributeError, KeyError):
                file = object.__getattribute__(sys.modules[name], "__dict__")["__file__"]
                is_installed = file.startswith((f"{sys.prefix}/lib", f"{sys.base_prefix}/lib"))
                if not is_installed or name.partition(".")[0] == package:
                    self._files.append(file)
        try:
            return any(os.stat(file).st_ctime > self._started for file in self._files)  # noqa: PTH116
        except OSError:
            return True


def _serve(request: dict[str, Any], hub: int) -> str | int:
    """Run one attempt. Returns its outcome, the errno that kept it from beginning, or else 0."""
    try:
        status = claim_file.take(request["status"])
    except OSError as error:
        return error.errno or -1
    if status is None:
        return 0
    try:
        # Once the Hub is gone, its successor may have begun this attempt and finished it.
        if os.getppid() == hub:
            _send_output_to(_create_log(request["log"]))
            os.write(status, b"pid %d\n" % os.getpid())
            _record(status, outcome := _isolated(request))
            return outcome
    except OSError as error:
        return error.errno or -1
    finally:
        os.close(status)
        _send_output_to(os.open(os.devnull, os.O_WRONLY))
        _flush(sys.stdout, sys.stderr)  # what a full disk refused must not reach the next job's log
    return 0


def _create_log(path: str) -> int:
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
    try:
        return os.open(path, flags, 0o666)
    except FileNotFoundError:
        os.makedirs(path.rpartition("/")[0], exist_ok=True)  # noqa: PTH103
        return os.open(path, flags, 0o666)


def _isolated(request: dict[str, Any]) -> str:
    """Call the function, then put back what the next one would trip over."""
    worker, streams, path = os.getpid(), (sys.stdout, sys.stderr), sys.path.copy()
    environment = posix.environ.copy()  # the dict behind os.environ, which is slow to walk
    try:
        os.environ.update(request["env"])
        os.chdir(request["cwd"])
        sys.path += request["path"]
        return _encode(_call(request["function"], request["args"]))
    except BaseException as error:
        if isinstance(error, SystemExit) and error.code in (None, 0):
            return _encode(None)
        with suppress(OSError, ValueError):
            traceback.print_exception(error.with_traceback(_from_the_job(error)), file=streams[1])
        return _failure("".join(traceback.format_exception_only(error)).strip())
    finally:
        _flush(*streams)
        if os.getpid() != worker:
            os._exit(0)  # a fork of the job must not go on as a worker
        sys.stdout, sys.stderr = map(_usable, streams, (1, 2))
        sys.path[:] = path
        for name in {name for name, _ in posix.environ.items() ^ environment.items()}:
            if name in environment:
                os.environb[name] = environment[name]
            else:
                del os.environb[name]


def _call(target: str, args: dict[str, Any]) -> Any:
    module, _, attributes = target.partition(":")
    if module not in sys.modules:
        importlib.invalidate_caches()
    function: Any = importlib.import_module(module)
    for name in attributes.split("."):
        function = getattr(function, name)
    result = function(**args)
    if isinstance(result, Coroutine):
        import asyncio  # few jobs need it, and it doubles a worker's start-up

        return asyncio.run(result)
    return result


def _encode(result: Any) -> str:
    try:
        text = _strict_json({"state": "succeeded", "result": result})
    except (TypeError, ValueError, RecursionError) as error:
        return _failure(f"The function ran, but its result is not JSON: {error}.", hopeless=True)
    if len(text) > LARGEST_RESULT:
        return _failure("The function ran, but its result is over 1 MiB.", hopeless=True)
    if _is_too_deep(result):
        return _failure("The function ran, but its result is nested over 64 deep.", hopeless=True)
    return text


def _is_too_deep(value: Any, depth: int = 0) -> bool:
    if not isinstance(value, dict | list | tuple):
        return False
    children = value.values() if isinstance(value, dict) else value
    return depth == DEEPEST_RESULT or any(_is_too_deep(child, depth + 1) for child in children)


def _failure(error: str, *, hopeless: bool = False) -> str:
    return json.dumps({"state": "failed", "error": error[:2000], "hopeless": hopeless})


def _record(status: int, outcome: str) -> None:
    """Write the whole line, waiting out a full disk."""
    data = f"outcome {outcome}\n".encode()
    while data:
        try:
            data = data[os.write(status, data) :]
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            time.sleep(1)


def _from_the_job(error: BaseException) -> TracebackType | None:
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    return frames


def _flush(*streams: TextIO) -> None:
    for stream in streams:
        with suppress(OSError, ValueError):
            stream.flush()


def _usable(stream: TextIO, fd: int) -> TextIO:
    if not stream.closed:
        return stream
    return os.fdopen(fd, "w", buffering=1, errors="backslashreplace", closefd=False)


def _send_output_to(fd: int) -> None:
    os.dup2(fd, 1)
    os.dup2(fd, 2)
    if fd > 2:
        os.close(fd)


if __name__ == "__main__":
    main()
