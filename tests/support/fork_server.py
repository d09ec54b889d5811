"""Starts `tockwork serve` as a fork of a process that has made its imports, which are most of a start.

A fork is a process like any other: it has its own session, variables and output, and takes signals.
"""

import gc
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from importlib import import_module
from pathlib import Path


class ForkServer:
    def __init__(self):
        self._channel, theirs = socket.socketpair()
        self._turn = threading.Lock()
        with theirs:
            self._server = subprocess.Popen(
                [sys.executable, "-P", __file__],
                stdin=theirs,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )

    def start(self, argv, env, log):
        request = {"argv": list(map(str, argv)), "env": env, "cwd": str(Path.cwd())}
        return Fork(self, self.ask(request, [log.fileno()]))

    def ask(self, request, files=()):
        with self._turn:
            socket.send_fds(self._channel, [b"."], files)
            self._channel.sendall(json.dumps(request).encode() + b"\n")
            return _receive(self._channel)

    def close(self):
        self._channel.close()
        self._server.wait()


class Fork:
    """The part of `subprocess.Popen` that tests use."""

    def __init__(self, server, pid):
        self._server, self.pid, self.returncode = server, pid, None

    def poll(self):
        if self.returncode is None:
            self.returncode = self._server.ask({"poll": self.pid})
        return self.returncode

    def wait(self, timeout=float("inf")):
        deadline = time.monotonic() + timeout
        while self.poll() is None:
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired("tockwork serve", timeout)
            time.sleep(0.01)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:  # until a poll has reaped it, no other process gets its pid
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _receive(channel):
    """One line. Each side waits for the other's, so nothing follows it."""
    with channel.makefile("rb") as lines:
        return json.loads(lines.readline())


def _serve(channel):
    """Returns only in a fork."""
    while (begun := socket.recv_fds(channel, 1, 1))[0]:
        request = _receive(channel)
        if "poll" in request:
            pid, status = os.waitpid(request["poll"], os.WNOHANG)
            answer = os.waitstatus_to_exitcode(status) if pid else None
        else:
            [log] = begun[1]
            if not (answer := os.fork()):
                return request, log
            os.close(log)
        channel.sendall(json.dumps(answer).encode() + b"\n")
    sys.exit()


def _become(request, log):
    os.setsid()
    nothing = os.open(os.devnull, os.O_RDONLY)
    for source, stream in ((nothing, 0), (log, 1), (log, 2)):
        os.dup2(source, stream)
    os.close(nothing)
    os.close(log)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    time.tzset()
    sys.argv = request["argv"]


if __name__ == "__main__":
    gc.disable()
    for name in ("tockwork_cli.hosting", "tockwork_server.store.postgres"):
        import_module(name)
    import_module("tockwork_tasks.installed").namespaces()
    main = import_module("tockwork_cli.main").main
    gc.freeze()
    gc.enable()
    with socket.socket(fileno=os.dup(0)) as requests:
        asked = _serve(requests)
    _become(*asked)
    main()
