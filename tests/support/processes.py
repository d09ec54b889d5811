"""The real `tockwork` command, and a real `tockwork serve` that a test can signal."""

import json
import os
import re
import signal
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from tests.support.fork_server import FORKS
from tests.support.waiting import PATIENCE, until
from tockwork import Client

TOCKWORK = Path(sysconfig.get_path("scripts")) / "tockwork"
NO_DESKTOP = {"TOCKWORK_DESKTOP": "off", "DBUS_SESSION_BUS_ADDRESS": "disabled:"}


def _environment(extra):
    """Ours, less whatever names a Hub: a module's fixture is made before a test's guard is."""
    own = {name: value for name, value in os.environ.items() if not name.startswith("TOCKWORK_")}
    return own | NO_DESKTOP | {name: str(value) for name, value in (extra or {}).items()}


class Process:
    """A command in the background. `output` is all that it has printed, on both streams."""

    def __init__(self, args, env, *, is_fork):
        self._log = tempfile.TemporaryFile("ab+")  # noqa: SIM115
        if is_fork:
            with Path(os.devnull).open() as nothing:
                self.popen = FORKS.start([TOCKWORK, *args], env, [nothing, self._log, self._log])
            return
        self.popen = subprocess.Popen(
            [TOCKWORK, *map(str, args)],
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )

    @property
    def output(self):
        return os.pread(self._log.fileno(), 2**24, 0).decode(errors="replace")

    def printed(self, pattern):
        """Wait until the output matches, and return the match."""

        def look():
            has_ended = self.popen.poll() is not None
            match = re.search(pattern, self.output)
            assert match or not has_ended, f"ended without {pattern!r}:\n{self.output}"
            return match

        return until(look)

    def send(self, number):
        self.popen.send_signal(number)

    def wait(self):
        """Its exit status."""
        return self.popen.wait(PATIENCE)

    def close(self):
        self.popen.kill()
        self.popen.wait()
        self._log.close()


class Command:
    """Runs `tockwork ...` with a base folder as TOCKWORK_HOME. Given `env`, it is never a fork."""

    def __init__(self, home):
        self.home = home
        self._started = []

    def __call__(self, *args, status=0, env=None, input="", cwd=None, **options):
        """The finished process, whose exit status must be `status` unless that is None."""
        argv = [TOCKWORK, *map(str, args)]
        usual = {"env": self._env(env), "timeout": PATIENCE, "input": input, "cwd": cwd}
        if self._may_fork(env) and not options:
            done = FORKS.run(argv, **usual)
        else:
            done = subprocess.run(argv, capture_output=True, text=True, **usual, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert status in (None, done.returncode), (done.returncode, done.stdout, done.stderr)
        return done

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def start(self, *args, env=None):
        self._started.append(Process(args, self._env(env), is_fork=self._may_fork(env)))
        return self._started[-1]

    def close(self):
        for process in self._started:
            process.close()

    def _may_fork(self, extra):
        return not extra and FORKS.can_stand_for(os.environ)

    def _env(self, extra):
        return _environment({"TOCKWORK_HOME": self.home} | (extra or {}))


class HubProcess:
    """`client` and `cli` call whichever Hub has the base folder. `process` is the latest start."""

    def __init__(self, home, *, database=None, node=None, settings=None, args=(), env=None):
        self.home = home
        self.client = Client(home=home, timeout=PATIENCE * 2)
        self.cli = Command(home)
        self._args = ["serve", "--port", "0", *args]
        self._args += ["--database", database] if database else []
        self._args += ["--node", node] if node else []
        self._env = env
        if settings is not None:
            home.mkdir(exist_ok=True)
            (home / "tockwork.toml").write_text(settings)

    def start(self, *, wait=True):
        self.process = self.cli.start(*self._args, env=self._env)
        return self.listening() if wait else self

    def listening(self):
        self.url = self.process.printed(r"Listening on (\S+)\n")[1]
        return self

    @property
    def token(self):
        return (self.home / "token").read_text().strip()

    def kill(self):
        """kill -9"""
        self.process.send(signal.SIGKILL)
        self.process.wait()

    def stop(self):
        """SIGTERM, which must end in the exit status 0."""
        self.process.send(signal.SIGTERM)
        assert self.process.wait() == 0, self.process.output

    def suspend(self):
        self.process.send(signal.SIGSTOP)

    def resume(self):
        self.process.send(signal.SIGCONT)

    def restart(self):
        """Start again, after a graceful stop if it still runs."""
        if self.process.popen.poll() is None:
            self.stop()
        return self.start()

    def close(self):
        self.client.close()
        self.cli.close()
