"""Finding the Hub, and the token to show it: by arguments, the environment or the base folder."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from tockwork.errors import Forbidden, Invalid, NoHub

if sys.platform != "win32":
    import fcntl

Folder = str | os.PathLike[str]

PAUSE = 0.05  # seconds
NOT_ON_WINDOWS = (
    "A Hub cannot run on Windows: start one in WSL or on another computer, "
    "and set TOCKWORK_URL and TOCKWORK_TOKEN."
)


class HubAddress(NamedTuple):
    url: str
    token: str


def base_folder(home: Folder | None = None) -> Path:
    """The folder given, else TOCKWORK_HOME, else that of this job's Hub, else the user's data folder."""
    if home == "":
        raise Invalid("The base folder's path is empty.", field="home")
    named = home or os.environ.get("TOCKWORK_HOME") or os.environ.get("TOCKWORK_JOB_HOME")
    chosen = named or folder_under_xdg() or usual_folder()
    return Path(os.path.expanduser(chosen)).absolute()  # noqa: PTH111 - which raises on ~nobody-known


def usual_folder() -> Path:
    """It depends on no variable but HOME, since chat assistants and services pass on few."""
    data = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
    return Path(os.path.expanduser("~"), data, "tockwork")  # noqa: PTH111 - which raises with no home


def folder_under_xdg() -> Path | None:
    """The user's base folder, if it is in XDG_DATA_HOME. Its Hub links the usual folder to it."""
    folder = Path(os.environ.get("XDG_DATA_HOME", ""), "tockwork")
    return folder if folder.is_absolute() and folder.is_dir() else None


def advertised(folder: Path) -> dict[str, Any] | None:
    """What the Hub that runs in a base folder says of itself, or None if none runs.

    The Hub keeps the file locked. Without the lock it is a dead Hub's, whose port may be anyone's now.
    """
    if sys.platform == "win32":  # where none can run
        return None
    try:
        with open(f"{folder}/hub.json", "rb", buffering=0) as file:  # noqa: PTH123 - at every call
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                address: dict[str, Any] = json.loads(file.read().decode())
                return address
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        raise _unreadable(error) from error
    return None


def lasting(folder: Path) -> dict[str, Any] | None:
    """The same, unless that Hub is a temporary one."""
    address = advertised(folder)
    return None if address is None or address["transient"] else address


def _has_standby(folder: Path) -> bool:
    if sys.platform == "win32":
        return False
    try:
        with (folder / "standby").open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


class Location:
    """Where a client calls. It looks anew for each call, and so follows a restart or a takeover."""

    def __init__(
        self, home: Folder | None = None, url: str | None = None, token: str | None = None
    ) -> None:
        if home is None:
            named = os.environ.get("TOCKWORK_URL", "").strip().rstrip("/") or None
            url = named if url is None else url
            if token is None and named in (None, (url or "").rstrip("/")):
                token = os.environ.get("TOCKWORK_TOKEN") or None
        self.folder = base_folder(home)
        self._token_file = self.folder / "token"
        self.url = None if url is None else _checked_url(url)
        self.token = None if token is None else _checked_token(token)

    def seek(self) -> Iterator[HubAddress | None]:
        """None, which asks for a `PAUSE`, for as long as a standby takes over. Then the address."""
        for _ in range(100):
            try:
                yield self.find()
            except NoHub:
                if not _has_standby(self.folder):
                    break
                yield None
        yield self.find()

    def find(self) -> HubAddress:
        if self.url and self.token:
            return HubAddress(self.url, self.token)
        own = advertised(self.folder)
        if self.url and not (own and self.url in _spellings(own["url"])):
            raise Forbidden(
                f"There is no token for {self.url}, which is not the running Hub of {self.folder}.",
                hint="Set TOCKWORK_TOKEN.",
            )
        if own is None and sys.platform == "win32":
            raise NoHub(NOT_ON_WINDOWS)
        if own is None:
            raise NoHub(
                f"No Hub runs in the base folder {self.folder}.",
                hint="Start one with 'tockwork serve', or name another with --home or TOCKWORK_URL.",
            )
        return HubAddress(own["url"], self.token or self._job_token() or self._own_token())

    def _job_token(self) -> str | None:
        """In a job of this folder's Hub. It is read anew, since a worker runs job after job."""
        home = os.environ.get("TOCKWORK_JOB_HOME")
        if not home or Path(home) not in (self.folder, self.folder.resolve()):
            return None
        id, key = (os.environ.get(f"TOCKWORK_JOB_{name}", "") for name in ("ID", "KEY"))
        return _checked_token(f"job:{id}:{key}")

    def _own_token(self) -> str:
        try:
            with self._token_file.open("rb", buffering=0) as file:
                return _checked_token(file.read().decode("utf-8-sig", "replace"))
        except OSError as error:
            raise _unreadable(error) from error


def _spellings(url: str) -> tuple[str, str]:
    return url, url.replace("//127.0.0.1:", "//localhost:")


def _checked_url(url: str) -> str:
    wrong = Invalid(
        "The Hub's URL must be http or https, a host, and perhaps a port and a path, "
        "such as http://127.0.0.1:8750.",
        field="url",
    )
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        raise wrong from None
    if not is_sound or not _is_one_word(url) or any(mark in url for mark in "@?#"):
        raise wrong
    return parts.geturl().rstrip("/")


def _checked_token(token: str) -> str:
    if not _is_one_word(token.strip()):
        raise Invalid("The token is empty, or holds a character that no token has.", field="token")
    return token.strip()


def _is_one_word(text: str) -> bool:
    return bool(text) and text.isascii() and text.isprintable() and " " not in text


def _unreadable(error: OSError) -> Forbidden:
    return Forbidden(
        f"Cannot read {error.filename}: {error.strerror}.",
        hint="Call as the Hub's user, or set TOCKWORK_URL and TOCKWORK_TOKEN.",
    )
