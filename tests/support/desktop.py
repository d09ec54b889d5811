"""A real notification daemon, on a session bus and a screen of its own."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.support.missing import missing
from tests.support.waiting import PATIENCE, until

# It names no folder of services, so the bus can start none of the machine's own programs.
BUS = """<busconfig><type>session</type><listen>{address}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


class Desktop(ExitStack):
    """At first it has only its bus, as at login. `env` is for the programs that are to reach it."""

    def __init__(self):
        super().__init__()
        for program in ("dbus-daemon", "gdbus", "Xvfb", "dunst"):
            if not shutil.which(program):
                missing(program)
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        address = f"unix:path={self.folder}/bus"
        self.env = {"DBUS_SESSION_BUS_ADDRESS": address, "TOCKWORK_DESKTOP": ""}
        (self.folder / "bus.conf").write_text(BUS.format(address=address))
        self._start("dbus-daemon", "--config-file=bus.conf", "--print-address").stdout.readline()

    def start_daemon(self):
        screen = self._start("Xvfb", "-displayfd", "1", "-nolisten", "tcp").stdout.readline()
        (self.folder / "dunstrc").write_text("[global]\nmarkup = full\n")
        self._start("dunst", "-config", "dunstrc", DISPLAY=f":{screen.strip()}")
        until(lambda: self._call("org.freedesktop.DBus.Peer.Ping").returncode == 0)

    def shown(self):
        """The title and body of each notification so far, oldest first."""
        self._call("org.dunstproject.cmd0.NotificationCloseAll")
        listed = self._run("dunstctl", "history").stdout
        items = reversed(json.loads(listed, strict=False)["data"][0])
        return [(each["summary"]["data"], each["body"]["data"]) for each in items]

    def _call(self, method):
        where = "--dest=org.freedesktop.Notifications --object-path=/org/freedesktop/Notifications"
        return self._run("gdbus", "call", "--session", *where.split(), f"--method={method}")

    def _run(self, *command):
        env = self._environment()
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=PATIENCE)

    def _start(self, *command, **more):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        env = self._environment() | more
        process = self.enter_context(subprocess.Popen(command, cwd=self.folder, env=env, **options))
        self.callback(process.terminate)
        return process

    def _environment(self):
        own = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "LC_ALL": "C.UTF-8"}
        return own | self.env
