"""The base folder, and the locks that say who is using it."""

import errno
import fcntl
import json
import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any, TypedDict, cast

from tockwork_server.errors import Invalid, Unavailable

NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


class Advertisement(TypedDict):
    """What the Hub that has a base folder says of itself."""

    url: str
    node: str
    pid: int
    transient: bool


@dataclass(frozen=True)
class Home:
    root: Path

    @property
    def database(self) -> Path:
        return self.root / "tockwork.db"

    @property
    def store_note(self) -> Path:
        return self.root / "store"

    @property
    def progress(self) -> Path:
        return self.root / "progress.json"

    @property
    def trusted_time(self) -> Path:
        return self.root / "trusted-time.json"

    @property
    def token(self) -> Path:
        return self.root / "token"

    @cached_property
    def settings(self) -> Path:
        return self.root / "tockwork.toml"

    @property
    def address(self) -> Path:
        return self.root / "hub.json"

    @cached_property
    def standby(self) -> Path:
        """There since the first standby, and locked while there is one."""
        return self.root / "standby"

    @cached_property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def open_logs(self) -> Path:
        return self.logs / "open"

    @cached_property
    def attempts(self) -> Path:
        return self.root / "attempts"

    @property
    def commands(self) -> Path:
        return self.root / "commands"

    @property
    def installs(self) -> Path:
        return self.root / "installs"

    def tickets(self, runner: str) -> Path:
        return self.root / runner.lower()

    @property
    def work(self) -> Path:
        return self.root / "work"

    def make_private(self) -> None:
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            mode = self.root.stat().st_mode
            if mode & stat.S_ISVTX:
                raise Invalid(f"{self.root} is shared by all users. Give the Hub a folder in it.")
            if stat.S_IMODE(mode) != 0o700:
                self.root.chmod(0o700)
        except OSError as error:
            raise Invalid(f"{self.root} cannot be the base folder: {error.strerror}.") from error

    def read_token(self) -> str:
        return self.token.read_text("utf-8-sig", "replace").strip()

    def try_lock(self) -> IO[bytes] | None:
        """The right to write here, which lasts until the file is closed; or None if it is taken."""
        return try_lock(self.root / "lock")

    def stand_by(self) -> IO[bytes]:
        """Show that a node waits to take over, until the file is closed."""
        file = self.standby.open("ab")
        fcntl.flock(file, fcntl.LOCK_SH)
        return file

    def introduce(self, standby: dict[str, Any]) -> IO[bytes]:
        """Say who stands by. Like an address, it is trusted only until the file is closed."""
        (folder := self.root / "standbys").mkdir(exist_ok=True)
        for path in folder.glob("*.json"):
            if _read_if_locked(path) is None:
                path.unlink(missing_ok=True)
        return publish(folder / f"{uuid.uuid4().hex}.json", json.dumps(standby))

    def standbys(self) -> list[dict[str, Any]]:
        return list(filter(None, map(_read_if_locked, self.root.glob("standbys/*.json"))))

    def has_standby(self) -> bool:
        if not self.standby.exists():  # and a full disk could not make it
            return False
        lock = try_lock(self.standby)
        if lock:
            lock.close()
        return lock is None

    def marker(self) -> str:
        """What tells this folder from any other, and from a copy of it."""
        path = self.root / "marker"
        if not path.exists():
            publish(path, uuid.uuid4().hex).close()
        return f"{path.read_text().strip()}.{path.stat().st_ino}"

    def advertised(self) -> Advertisement | None:
        """None until the Hub that has the lock answers."""
        return cast(Advertisement | None, _read_if_locked(self.address))

    def advertise(self, address: Advertisement) -> IO[bytes]:
        """Tell clients where the Hub listens.

        They trust the file only while it is locked, so a Hub's death cannot send a token to whatever
        takes its port next.
        """
        return publish(self.address, json.dumps(address))


@contextmanager
def explaining_a_full_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise Unavailable("The base folder's disk is full. Free some room on it.") from error


def _read_if_locked(path: Path) -> dict[str, Any] | None:
    with suppress(FileNotFoundError), path.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return dict(json.load(file))
    return None


def try_lock(path: Path) -> IO[bytes] | None:
    lock = path.open("ab")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        return None
    return lock


@contextmanager
def drafting(path: Path, prefix: str = "") -> Iterator[Path]:
    """A name for the block to make, which then takes the place of `path` in one step."""
    draft = path.with_name(f"{prefix}.{uuid.uuid4().hex}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def publish(path: Path, text: str) -> IO[bytes]:
    """Replace a private file in one step. It stays locked until the file returned is closed."""
    with ExitStack() as on_failure:
        with drafting(path) as draft:
            draft.touch(0o600)
            file = on_failure.enter_context(draft.open("wb"))
            fcntl.flock(file, fcntl.LOCK_EX)
            file.write(f"{text}\n".encode())
            file.flush()
            os.fsync(file.fileno())
        on_failure.pop_all()
    return file


def sync(path: Path) -> None:
    """Have a file, or the names in a folder, outlast a power cut."""
    fd = os.open(path, os.O_RDONLY)
    try:
        os.fsync(fd)
    finally:
        os.close(fd)
