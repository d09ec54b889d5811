"""The parent of a job's program. It writes the status file and the log, with or without the Hub.

Orders come one after another on the socket that is its standard input: see `wrapper.py`. It is run
from its text, so it imports only the standard library.
"""

# pathlib, contextlib, signal and socket would double the time that it takes to start.
# ruff: noqa: SIM105

import _signal as signal  # type: ignore[import-not-found]
import _socket
import errno
import marshal
import os
import select

HEADER = 4  # bytes that give an order's length. The status file and the log come with them.

_STATUS = 9  # the number under which the program inherits the status file, and so its lock
_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND
_PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    hub = _socket.socket(fileno=0)
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    # It sits out a TERM to its session, to record what the job makes of it.
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    sees_orphans = _adopt_orphans()
    # Whatever a job left in this session would be ended together with a later job.
    while (job := _receive(hub)) and job.run(signals) and sees_orphans:
        hub.send(b"\0")


def _adopt_orphans() -> bool:
    """Become the parent of any descendant that loses its own. Only Linux offers that."""
    try:
        import ctypes

        return bool(ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0)
    except (ImportError, AttributeError):
        return False


def _receive(hub: _socket.socket) -> "_Job | None":
    """None once the Hub has hung up, even in the middle of an order."""
    header, enclosed, _, _ = hub.recvmsg(HEADER, _socket.CMSG_SPACE(8))
    if not enclosed:
        return None
    order = bytearray()
    while len(order) < int.from_bytes(header):
        if not (more := hub.recv(2**16)):
            return None
        order += more
    status, log = memoryview(enclosed[0][2]).cast("i")
    return _Job(status, log, *marshal.loads(order))


class _Job:
    def __init__(
        self,
        status: int,
        log: int,
        argv: list[bytes],
        env: dict[bytes, bytes],
        folder: bytes,
        exit_copy: bytes,
        stream_copies: list[bytes],
    ) -> None:
        self._status, self._log, self._exit_copy = status, log, exit_copy
        os.set_inheritable(status, False)
        os.set_inheritable(log, False)
        # It writes to pipes: given the files themselves, `echo > /dev/stderr` would empty one.
        pipes = [os.pipe() for _ in range(len(stream_copies) or 1)]
        self._copies = {reading: list[int]() for reading, _ in pipes}
        for copies, path in zip(self._copies.values(), stream_copies, strict=False):
            try:
                copies.append(os.open(path, _APPEND, 0o666))
            except OSError:
                pass  # the log has it all the same
        os.write(status, b"pid %d\n" % os.getpid())
        files = {1: pipes[0][1], 2: pipes[-1][1], _STATUS: status}
        try:
            os.chdir(folder)
            self._program: int | None = _spawn(argv, env, files)
        except OSError as error:
            if error.errno in (errno.EAGAIN, errno.ENOMEM):
                os.ftruncate(status, 1)  # it has not begun, and can wait until there is room
                raise
            self._record(b"unstarted %d\n" % (error.errno or 0))
        for _, writing in pipes:
            os.close(writing)

    def run(self, signals: int) -> bool:
        """Until the program has ended and no process can print any more. False if any lives on."""
        while self._copies or self._program:
            for ready in select.select([signals, *self._copies], [], [])[0]:
                data = os.read(ready, 2**16)
                if ready == signals:
                    self._reap()
                elif data:
                    for file in (self._log, *self._copies[ready]):
                        _write(file, data)
                else:
                    for file in (ready, *self._copies.pop(ready)):
                        os.close(file)
        os.close(self._log)
        os.close(self._status)
        os.chdir("/")
        return self._reap()

    def _reap(self) -> bool:
        """Whether no child is left."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._program:
                    code = os.waitstatus_to_exitcode(ended[1])
                    self._record(b"exit %d\n" % (code if code >= 0 else 128 - code))
        except ChildProcessError:
            return True
        return False

    def _record(self, end: bytes) -> None:
        self._program = None
        try:
            if self._exit_copy:
                with open(self._exit_copy, "wb") as copy:  # noqa: PTH123
                    copy.write(end)
        except OSError:
            pass
        os.write(self._status, end)


def _spawn(argv: list[bytes], env: dict[bytes, bytes], files: dict[int, int]) -> int:
    """In a process group of its own, so that the group's id stands for this job alone."""
    actions: list[tuple[object, ...]] = [(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)]
    actions += [(os.POSIX_SPAWN_DUP2, file, number) for number, file in files.items()]
    ignored_by_python = signal.SIGPIPE, signal.SIGXFSZ

    def spawn(*words: bytes) -> int:
        return os.posix_spawn(
            words[0], words, env, file_actions=actions, setsigdef=ignored_by_python, setpgroup=0
        )

    try:
        return spawn(*argv)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
    return spawn(b"/bin/sh", *argv)  # a script without a #! line, as in a shell


def _write(file: int, data: bytes) -> None:
    """What a full disk refuses is dropped, so the job lives, and its log goes on when there is room."""
    try:
        while data:
            data = data[os.write(file, data) :]
    except OSError:
        pass


if __name__ == "__main__":
    main()
