"""The program of a warm Python worker. It runs one function at a time, as the Hub asks.

Requests and replies are lines of JSON on a socket, whose other end is `python_link.py`. Each job's
start and outcome also go to the status file, so they are known if the Hub is gone by then.

It may run in the user's own environment, on Python 3.10 or later. So it, and what it imports, use only
the standard library.
"""

import errno
import fcntl
import io
import json
import logging
import os
import posix
import select
import sys
import time
import traceback
from contextlib import suppress
from functools import cache
from types import TracebackType
from typing import TYPE_CHECKING, Any, TextIO

from tockwork_server.runners import claim_file, python_calls
from tockwork_server.runners.masking import Mask, start_filter
from tockwork_server.runners.python_calls import Calls
from tockwork_server.runners.python_sources import Sources, have_changed

if TYPE_CHECKING:
    from tockwork_server.runners.python_link import BatchRequest, SignatureRequest

LARGEST_RESULT = 2**20
DEEPEST_RESULT = 64
LAST_OUTPUT = 1.0  # how long a masked log may take to drain, where a child holds it open

_strict_json = json.JSONEncoder(allow_nan=False).encode


def main(channel: int, hub: int, function: str, folder: str) -> None:
    os.set_inheritable(channel, False)
    is_unbuffered = bool(os.environ.get("PYTHONUNBUFFERED"))  # -u is meant only for C's streams
    for stream in (sys.stdout, sys.stderr):
        assert isinstance(stream, io.TextIOWrapper)
        stream.reconfigure(
            line_buffering=True, write_through=is_unbuffered, errors="backslashreplace"
        )
    _show_logging()
    sys.path.insert(0, folder)
    sources, calls = Sources(function.partition(":")[0].partition(".")[0]), Calls(function)
    replies = os.fdopen(channel, "w", buffering=1, closefd=False)
    with suppress(ConnectionError, python_calls.Interrupted), os.fdopen(channel, "rb") as requests:
        replies.write("[[], [], 0, null]\n")
        for line in requests:
            request = json.loads(line)
            if calls.have_left_work() or have_changed(sources.stamps):
                sources.drop_outdated_bytecode()
                break  # the Hub asks a new worker
            if "jobs" in request:
                reply = _Batch(request, calls).serve(hub)
                sources.note_imports()
                replies.write(reply)
            else:
                replies.write(_describe(function, request, sources))
    calls.die_if_interrupted()
    os._exit(0)  # without waiting for threads that a job left behind


def _show_logging() -> None:
    """From INFO up, unless the user's code sets up handlers of its own."""
    logging.getLogger().setLevel(logging.INFO)
    if handler := logging.lastResort:
        handler.setLevel(logging.NOTSET)
        handler.setFormatter(logging.Formatter(logging.BASIC_FORMAT))


def _describe(target: str, request: "SignatureRequest", sources: Sources) -> str:
    """The reply has no signature if the function cannot be imported. Its jobs will say why."""
    from tockwork_server.runners.python_signature import description_of, schema_of, without_secrets

    _send_output_nowhere()
    found = None
    with suppress(Exception):
        os.chdir(request["cwd"])
        function = python_calls.find(target)
        mask, schema = Mask(request["masked"]).json, schema_of(function)
        sources.note_imports()
        found = [
            mask(description_of(function)),
            schema and without_secrets(schema, mask),
            sources.stamps,
        ]
    return json.dumps([[], [], 0, None, found]) + "\n"


@cache
def _mask_of(*secrets: str) -> Mask:
    """A worker's secrets never change, and it may serve many requests."""
    return Mask(secrets)


class _Batch:
    def __init__(self, request: "BatchRequest", calls: Calls) -> None:
        self._request = request
        self._calls = calls
        self._outcomes: list[str] = []
        self._printed: list[int] = []
        self._status = self._log = self._drained = -1
        self._mask = _mask_of(*request["masked"]) if request["masked"] else None
        self._written = 0  # the size of the status file, unless the Hub has added `stop`

    def serve(self, hub: int) -> str:
        """Run the jobs in turn, until one must not begin, and give the reply."""
        began, code = time.monotonic(), None
        try:
            status = claim_file.take(self._request["status"], create=not self._request["is_batch"])
            if status is not None:
                self._status, self._written = status, os.lseek(status, 0, os.SEEK_CUR)
                # Once the Hub is gone, its successor may have begun this attempt and finished it.
                if os.getppid() == hub:
                    self._run_all()
        except OSError as error:
            code = error.errno
        finally:
            self._close()
        self._note_open_log()
        rest = json.dumps([self._printed, time.monotonic() - began, code])
        return f"[[{','.join(self._outcomes)}], {rest[1:]}\n"

    def _run_all(self) -> None:
        request, jobs = self._request, self._request["jobs"]
        self._open_log()
        lines = f"pid {os.getpid()}\n"
        with _Surroundings(request, self._calls, self._mask) as surroundings:
            for id, attempt, args, env in jobs:
                if not self._record(f"{lines}next {id}\n"):
                    return
                outcome = surroundings.call(id, attempt, args, env)
                self._outcomes.append(outcome)
                lines = f"outcome {outcome}\n"
                self._drain()
                if has_output := os.fstat(self._log).st_size:
                    self._printed.append(id)
                if id == jobs[-1][0] or self._mask or not self._is_clean():
                    break
                if has_output:
                    self._record(lines)
                    lines = ""
                    os.replace(request["log"], f"{request['log']}.{id}")  # noqa: PTH105
                    self._open_log()
        self._record(lines)

    def _is_clean(self) -> bool:
        """Whether nothing that the last job started could print into the next one's log."""
        try:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except ChildProcessError:
            return not self._calls.have_left_work()
        return False

    def _note_open_log(self) -> None:
        """A process that a silent job left behind may print later, so the job needs its log."""
        last = self._request["jobs"][len(self._outcomes) - 1][0]
        if (
            self._outcomes
            and last not in self._printed
            and claim_file.is_locked(self._request["log"])
        ):
            self._printed.append(last)

    def _open_log(self) -> None:
        _flush(sys.stdout, sys.stderr)
        log, self._log = self._log, _create_log(self._request["log"])
        _send_output_to(self._log)
        if log >= 0:
            os.close(log)
        if self._mask:
            sink, self._drained = start_filter(self._mask, self._log)
            _send_output_to(sink)
            os.close(sink)

    def _drain(self) -> None:
        if self._mask:
            _send_output_nowhere()
            select.select([self._drained], [], [], LAST_OUTPUT)

    def _record(self, lines: str) -> bool:
        """Write them whole, waiting out a full disk. False if the Hub has said `stop` before them."""
        data = lines.encode()
        self._written += len(data)
        while data:
            try:
                data = data[os.write(self._status, data) :]
            except OSError as error:
                if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                    raise
                time.sleep(1)
        return os.lseek(self._status, 0, os.SEEK_CUR) == self._written

    def _close(self) -> None:
        _send_output_nowhere()
        _flush(sys.stdout, sys.stderr)  # what a full disk refused must not reach the next job's log
        for file in (self._status, self._log, self._drained):
            if file >= 0:
                os.close(file)


def _create_log(path: str) -> int:
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
    try:
        log = os.open(path, flags, 0o666)
    except FileNotFoundError:
        os.makedirs(path.rpartition("/")[0], exist_ok=True)  # noqa: PTH103
        log = os.open(path, flags, 0o666)
    with suppress(OSError):
        fcntl.flock(log, fcntl.LOCK_SH | fcntl.LOCK_NB)  # see open_logs.py
    return log


class _Surroundings:
    """Gives each job its variables, folder and streams, whatever the last one did to them."""

    def __init__(self, request: "BatchRequest", calls: Calls, mask: Mask | None) -> None:
        self._request = request
        self._calls = calls
        self._mask = mask
        self._worker = os.getpid()
        self._path, self._own_variables = sys.path.copy(), posix.environ.copy()

    def __enter__(self) -> "_Surroundings":
        os.environ.update(self._request["env"])
        self._variables = posix.environ.copy()  # the dict behind os.environ, which is slow to walk
        return self

    def __exit__(self, *_: object) -> None:
        sys.path[:] = self._path
        _restore(self._own_variables)

    def call(self, id: int, attempt: int, args: dict[str, Any], env: dict[str, str] | None) -> str:
        streams, variables = (sys.stdout, sys.stderr), self._variables
        variables[b"TOCKWORK_JOB_ID"] = posix.environ[b"TOCKWORK_JOB_ID"] = b"%d" % id
        os.putenv(b"TOCKWORK_JOB_ID", variables[b"TOCKWORK_JOB_ID"])
        variables[b"TOCKWORK_ATTEMPT"] = b"%d" % attempt
        _restore(variables)
        sys.path[:] = self._path
        try:
            if env:
                os.environ.update(env)
            os.chdir(self._request["cwd"])
            return _encode(self._calls.make(args), self._mask)
        except BaseException as error:
            if isinstance(error, SystemExit) and error.code in (None, 0):
                return _encode(None)
            if isinstance(error, SystemExit) and isinstance(error.code, str):
                return _failure(self._mask.text(error.code) if self._mask else error.code)
            if isinstance(error, Exception) or not self._calls.is_interrupted:
                with suppress(OSError, ValueError):
                    shown = error.with_traceback(_from_the_job(error))
                    traceback.print_exception(shown, file=streams[1])
            return _of_exception(error, self._mask)
        finally:
            _flush(*streams)
            if os.getpid() != self._worker:
                os._exit(0)  # a fork of the job must not go on as a worker
            self._calls.die_if_interrupted()  # with no outcome, whatever the function made of it
            sys.stdout, sys.stderr = _usable(streams[0], 1), _usable(streams[1], 2)


def _restore(variables: dict[bytes, bytes]) -> None:
    if posix.environ != variables:
        for name in {name for name, _ in posix.environ.items() ^ variables.items()}:
            if name in variables:
                os.environb[name] = variables[name]
            else:
                del os.environb[name]


def _encode(result: Any, mask: Mask | None = None) -> str:
    if result is None:
        return '{"state": "succeeded", "result": null}'
    try:
        text = f'{{"state": "succeeded", "result": {_strict_json(result)}}}'
    except (TypeError, ValueError, RecursionError) as error:
        return _failure(f"The function ran, but its result is not JSON: {error}.", hopeless=True)
    if len(text) > LARGEST_RESULT:
        return _failure("The function ran, but its result is over 1 MiB.", hopeless=True)
    if _is_too_deep(result):
        return _failure("The function ran, but its result is nested over 64 deep.", hopeless=True)
    return _encode(mask.json(result)) if mask else text


def _is_too_deep(value: Any, depth: int = 0) -> bool:
    if not isinstance(value, dict | list | tuple):
        return False
    children = value.values() if isinstance(value, dict) else value
    return depth == DEEPEST_RESULT or any(_is_too_deep(child, depth + 1) for child in children)


def _of_exception(error: BaseException, mask: Mask | None) -> str:
    kind, said = type(error), "".join(traceback.format_exception_only(error)).strip()
    name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")
    hopeless = getattr(error, "tockwork_retry", True) is False
    return _failure(mask.text(said) if mask else said, {"exception": name}, hopeless=hopeless)


def _failure(error: str, result: Any = None, *, hopeless: bool = False) -> str:
    outcome = {"state": "failed", "error": error[:2000], "result": result, "hopeless": hopeless}
    return json.dumps(outcome)


def _from_the_job(error: BaseException) -> TracebackType | None:
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename in (__file__, python_calls.__file__):
        frames = frames.tb_next
    return frames


def _flush(*streams: TextIO) -> None:
    for stream in streams:
        try:  # noqa: SIM105  (`suppress` would cost a short job a tenth of its time)
            stream.flush()
        except (OSError, ValueError):
            pass


def _usable(stream: TextIO, fd: int) -> TextIO:
    if not stream.closed:
        return stream
    return os.fdopen(fd, "w", buffering=1, errors="backslashreplace", closefd=False)


def _send_output_to(fd: int) -> None:
    os.dup2(fd, 1)
    os.dup2(fd, 2)


def _send_output_nowhere() -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    _send_output_to(nowhere)
    os.close(nowhere)
