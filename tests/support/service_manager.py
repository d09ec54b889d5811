"""Stands in for `systemctl --user` and `launchctl`, so that no test reaches the real ones.

It reads the service's file, and runs and stops what that names. Its state is in the user's home.
"""

import os
import plistlib
import shlex
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil


def install(folder):
    folder.mkdir()
    for name in ("systemctl", "launchctl"):
        (folder / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" "{__file__}" "$@"\n')
        (folder / name).chmod(0o755)


@contextmanager
def user_in(home, monkeypatch):
    """The home of a user, whose service manager is the stand-in."""
    home.mkdir()
    install(home / "bin")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=os.pathsep)
    try:
        yield home
    finally:
        stop(home)


def running(home):
    with suppress(FileNotFoundError, psutil.NoSuchProcess):
        process = psutil.Process(int((home / "service.pid").read_text()))
        if process.cwd() == str(home):
            return process
    return None


def stop(home):
    if process := running(home):
        process.terminate()
        while running(home):
            pass


def start(home):
    if agent := next(home.glob("Library/LaunchAgents/*.plist"), None):
        read = plistlib.loads(agent.read_bytes())
        command, env = read["ProgramArguments"], read["EnvironmentVariables"]
    else:
        text = next(home.glob(".config/systemd/user/*.service")).read_text()
        lines = [line.partition("=") for line in text.replace("%%", "%").splitlines()]
        [command] = [shlex.split(v.replace("$$", "$")) for k, _, v in lines if k == "ExecStart"]
        env = dict(shlex.split(v)[0].split("=", 1) for k, _, v in lines if k == "Environment")
    with (home / "service.log").open("ab") as log:
        env["HOME"] = str(home)
        env["DBUS_SESSION_BUS_ADDRESS"] = os.environ["DBUS_SESSION_BUS_ADDRESS"]  # as systemd does
        pid = subprocess.Popen(command, cwd=home, env=env, stdout=log, stderr=log).pid
    (home / "service.pid").write_text(str(pid))


def main(words):
    home, verb = Path(os.environ["HOME"]), words[words[0] == "--user"]
    if verb in ("restart", "disable", "bootout"):
        stop(home)
    if verb in ("restart", "bootstrap"):
        start(home)
    process = running(home)
    if "--property=MainPID" in words:
        print(process.pid if process else 0)
    if verb == "list":
        print("PID\tStatus\tLabel" + (f"\n{process.pid}\t0\ttockwork" if process else ""))


if __name__ == "__main__":
    main(sys.argv[1:])
