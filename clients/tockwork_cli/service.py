"""The Hub as a service of its user: a systemd user unit, or a launchd agent on macOS."""

import hashlib
import os
import plistlib
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

from tockwork.errors import Invalid, Unavailable
from tockwork.location import usual_folder
from tockwork_server.home import publish

STOP_SECONDS = 90  # above the Hub's usual `stop_grace`
RESTART_SECONDS = 5

_UNIT = """\
[Unit]
Description=tockwork Hub
StartLimitIntervalSec=0

[Service]
ExecStart={command}
{environment}
KillMode=process
OOMPolicy=continue
TimeoutStopSec={stop}
Restart=on-failure
RestartSec={restart}

[Install]
WantedBy=default.target
"""


class UserService(ABC):
    """That of one base folder, whether or not it is installed."""

    file: Path
    log: str  # where a person finds it

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        real = folder.resolve()
        digest = hashlib.sha256(os.fsencode(real)).hexdigest()[:8]
        self.name = "tockwork" if real == usual_folder().resolve() else f"tockwork-{digest}"

    @staticmethod
    def of(folder: Path) -> "UserService":
        return LaunchdAgent(folder) if sys.platform == "darwin" else SystemdUnit(folder)

    @property
    def is_installed(self) -> bool:
        return self.file.exists()

    def install(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        """Write the file, and start the command anew. Without a manager, nothing changes."""
        self._require_manager()
        if not all(map(str.isprintable, [*command, *environment.values()])):
            raise Invalid("A service's folder and variables must hold no control character.")
        try:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            publish(self.file, self._text(command, environment).rstrip()).close()
        except OSError as error:
            raise Invalid(f"{self.file} cannot be written: {error.strerror}.") from error
        self._start()

    @abstractmethod
    def remove(self) -> None:
        """Stop the Hub, though not its jobs, and delete the file."""

    @abstractmethod
    def pid(self) -> int | None:
        """Of its process, if that runs."""

    @abstractmethod
    def _require_manager(self) -> None: ...

    @abstractmethod
    def _text(self, command: Sequence[str], environment: Mapping[str, str]) -> str: ...

    @abstractmethod
    def _start(self) -> None: ...


class SystemdUnit(UserService):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._unit = f"{self.name}.service"
        config = Path(os.environ.get("XDG_CONFIG_HOME") or _user_home() / ".config").absolute()
        self.file = config / "systemd/user" / self._unit
        self.log = f"journalctl --user -u {self.name}"

    def remove(self) -> None:
        self._systemctl("disable", "--now", self._unit)
        self.file.unlink(missing_ok=True)
        self._systemctl("daemon-reload")

    def pid(self) -> int | None:
        pid = self._systemctl("show", "--property=MainPID", "--value", self._unit)
        return int(pid or 0) or None

    def _require_manager(self) -> None:
        try:
            self._systemctl("show", "--property=Version")
        except Unavailable as error:
            raise Unavailable(
                f"No systemd runs for this user, so nothing was installed. {error}",
                hint="Have whatever starts your programs run 'tockwork serve'.",
            ) from error

    def _text(self, command: Sequence[str], environment: Mapping[str, str]) -> str:
        program, *arguments = command  # systemd looks for variables only in the arguments
        words = [program, *(each.replace("$", "$$") for each in arguments)]
        pairs = (_quoted(f"{name}={value}") for name, value in environment.items())
        return _UNIT.format(
            command=" ".join(map(_quoted, words)),
            environment="\n".join(f"Environment={pair}" for pair in pairs),
            stop=STOP_SECONDS,
            restart=RESTART_SECONDS,
        )

    def _start(self) -> None:
        # By its path, since systemd may not know this shell's XDG_CONFIG_HOME.
        self._systemctl("enable", str(self.file))
        self._systemctl("daemon-reload")
        self._systemctl("restart", self._unit)

    def _systemctl(self, *arguments: str) -> str:
        return _run("systemctl", "--user", *arguments)


class LaunchdAgent(UserService):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._domain = f"gui/{os.getuid()}"
        self.file = _user_home() / "Library/LaunchAgents" / f"{self.name}.plist"
        self.log = str(folder / "hub.log")

    def remove(self) -> None:
        self._unload()
        self.file.unlink(missing_ok=True)

    def pid(self) -> int | None:
        pid = self._loaded().get(self.name, "-")
        return None if pid == "-" else int(pid)

    def _require_manager(self) -> None:
        _run("launchctl", "print", self._domain)

    def _text(self, command: Sequence[str], environment: Mapping[str, str]) -> str:
        agent = {
            "Label": self.name,
            "ProgramArguments": list(command),
            "EnvironmentVariables": dict(environment),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "AbandonProcessGroup": True,
            "ProcessType": "Interactive",  # or launchd would throttle the Hub and its jobs
            "ExitTimeOut": STOP_SECONDS,
            "StandardOutPath": self.log,
            "StandardErrorPath": self.log,
        }
        return plistlib.dumps(agent).decode()

    def _start(self) -> None:
        self._unload()
        _run("launchctl", "enable", f"{self._domain}/{self.name}")
        _run("launchctl", "bootstrap", self._domain, str(self.file))

    def _unload(self) -> None:
        if self.name in self._loaded():
            _run("launchctl", "bootout", f"{self._domain}/{self.name}")
        deadline = time.monotonic() + STOP_SECONDS  # bootout does not wait for the end
        while self.name in self._loaded() and time.monotonic() < deadline:
            time.sleep(0.1)

    def _loaded(self) -> dict[str, str]:
        """By label, the pid of each job, or `-`."""
        rows = (line.split("\t") for line in _run("launchctl", "list").splitlines())
        return {row[-1]: row[0] for row in rows}


def _user_home() -> Path:
    return Path(os.path.expanduser("~"))  # noqa: PTH111 - which raises for a user with no name


def _quoted(word: str) -> str:
    """As systemd.syntax(7) reads one word, with no specifier in it."""
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return f'"{escaped}"'


def _run(*command: str) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    except OSError as error:
        raise Unavailable(f"{command[0]} cannot be run: {error.strerror}.") from error
    if done.returncode:
        raise Unavailable(f"'{' '.join(command)}' failed: {done.stderr.strip().rstrip('.')}.")
    return done.stdout.strip()
