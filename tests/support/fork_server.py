"""Starts `tockwork` as a fork of a process that has made its imports, which are most of a start.

A fork is a process like any other: it has its own session, variables and output, and takes signals.
"""

import atexit
import gc
import json
import os
import pkgutil
import selectors
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from importlib import import_module
from pathlib import Path

_READ_AT_THE_START = ("PYTHON", "LANG", "LC_", "SSL_")
_IMPORTS = ("tockwork_cli.hosting", "tockwork_server.store.postgres", "rich.table", "ruamel.yaml")


class ForkServer:
    """Its process starts with the first request, and with the variables that were set at `open`."""

    def __init__(self):
        self._env = self._server = None
        self._turn = threading.Lock()

    def open(self):
        self._env = dict(os.environ)
        return self

    def can_stand_for(self, env):
        """Whether a fork would act as a new Python with these variables does."""
        return self._env is not None and _read_at_the_start(env) == _read_at_the_start(self._env)

    def start(self, argv, env, streams, cwd=None):
        """`streams` are the files of its standard input, output and error."""
        request = {"argv": list(map(str, argv)), "env": env, "cwd": str(Path.cwd() / (cwd or ""))}
        return Fork(self, argv, self.ask(request, [each.fileno() for each in streams]))

    def run(self, argv, env, timeout, input, cwd=None):
        """Like `subprocess.run`, with its output captured as text."""
        deadline = time.monotonic() + timeout
        (out, to_out), (err, to_err) = _pipe(), _pipe()
        with out, err:
            with to_out, to_err, tempfile.TemporaryFile("w+") as given:
                given.write(input)
                given.seek(0)
                fork = self.start(argv, env, [given, to_out, to_err], cwd)
            try:
                texts = _read_all([out, err], deadline)
                status = fork.wait(deadline - time.monotonic())
            finally:
                fork.kill()
        return subprocess.CompletedProcess(argv, status, *texts)

    def ask(self, request, files=()):
        with self._turn:
            if self._server is None:
                self._launch()
            socket.send_fds(self._channel, [b"."], files)
            self._channel.sendall(json.dumps(request).encode() + b"\n")
            return _receive(self._channel)

    def close(self):
        if self._server:
            self._channel.close()
            self._server.wait()
        self._env = self._server = None

    def _launch(self):
        self._channel, theirs = socket.socketpair()
        with theirs:  # as its output too, lest Python take that for a file in which it can seek
            self._server = subprocess.Popen(
                [sys.executable, "-P", __file__],
                env=self._env,
                stdin=theirs,
                stdout=theirs,
                start_new_session=True,
            )


FORKS = ForkServer()  # only pytest opens it, so a benchmark times real starts


class Fork:
    """The part of `subprocess.Popen` that tests use."""

    def __init__(self, server, args, pid):
        self._server, self.args, self.pid, self.returncode = server, args, pid, None

    def poll(self):
        if self.returncode is None:
            self.returncode = self._server.ask({"poll": self.pid})
        return self.returncode

    def wait(self, timeout=float("inf")):
        deadline = time.monotonic() + timeout
        while self.poll() is None:
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired(self.args, timeout)
            time.sleep(0.01)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:  # until a poll has reaped it, no other process gets its pid
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _read_at_the_start(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_THE_START)}


def _pipe():
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb", 0), os.fdopen(writing, "wb", 0)


def _read_all(pipes, deadline):
    """The text of each, once no process can write to it."""
    data = dict.fromkeys(pipes, b"")
    with selectors.DefaultSelector() as unfinished:
        for pipe in pipes:
            unfinished.register(pipe, selectors.EVENT_READ)
        while unfinished.get_map():
            left = deadline - time.monotonic()
            assert left > 0, f"no end after {[*data.values()]}"
            for key, _ in unfinished.select(left):
                data[key.fileobj] += (more := key.fileobj.read(2**16))
                if not more:
                    unfinished.unregister(key.fileobj)
    return [each.decode() for each in data.values()]


def _receive(channel):
    """One line. Each side waits for the other's, so nothing follows it."""
    with channel.makefile("rb") as lines:
        return json.loads(lines.readline())


def _serve(channel):
    """Returns only in a fork."""
    while (begun := socket.recv_fds(channel, 1, 3))[0]:
        request, streams = _receive(channel), begun[1]
        if "poll" in request:
            pid, status = os.waitpid(request["poll"], os.WNOHANG)
            answer = os.waitstatus_to_exitcode(status) if pid else None
        elif not (answer := os.fork()):
            return request, streams
        for stream in streams:
            os.close(stream)
        channel.sendall(json.dumps(answer).encode() + b"\n")
    os._exit(0)


def _become(request, streams):
    os.setsid()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    time.tzset()
    sys.argv = request["argv"]


def _load():
    commands = import_module("tockwork_cli.commands")
    found = pkgutil.iter_modules(commands.__path__, f"{commands.__name__}.")
    for name in (*_IMPORTS, *(each.name for each in found)):
        import_module(name)
    import_module("tockwork_server.registry").Registry(  # which reads the schemas
        import_module("tockwork_tasks.installed").namespaces()
    )
    return import_module("tockwork_cli.main").main


def _leave(statuses):
    """The last step of an exit. Taking all the modules apart would cost more than most commands."""
    if statuses and isinstance(statuses[0], int):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(statuses[0])


if __name__ == "__main__":
    atexit.register(_leave, statuses := [])
    gc.disable()
    main = _load()
    gc.freeze()
    gc.enable()
    with socket.socket(fileno=os.dup(0)) as requests:
        asked = _serve(requests)
    _become(*asked)
    try:
        main()
    except SystemExit as end:
        statuses.append(end.code)
        raise
