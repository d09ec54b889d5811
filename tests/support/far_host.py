"""A machine with real sshds, in a network of its own, where the user has another home.

The `ssh` in `bin` enters that network, with its own keys and settings. It looks up no name.
"""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.support.missing import missing
from tests.support.waiting import until

ROOT = Path(__file__).parent.parent.parent
PORTS = {"login1": 2201, "login2": 2202}

_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
_SERVER = """\
ListenAddress 127.0.0.1
HostKey {folder}/host_key
AuthorizedKeysFile {folder}/key.pub
PidFile none
UsePAM no
PasswordAuthentication yes
StrictModes no
MaxStartups 200
SetEnv SLURM_CONF=/dev/null
"""
_CLIENT = """\
Host stranger
    HostKeyAlias stranger
    Port 2201
Host behind-stranger
    ProxyJump stranger
    Port 2201
Host behind-keyless
    ProxyJump keyless
    Port 2201
Host behind-login2
    ProxyJump login2
    Port 2201
Host keyless
    Port 2202
    IdentityFile none
    IdentitiesOnly no
    IdentityAgent SSH_AUTH_SOCK
Host login1
    Port 2201
Host login2
    Port 2202
Host * !keyless
    IdentityFile {folder}/key
Host *
    HostName 127.0.0.1
    Port 1
    User root
    HostKeyAlias far
    IdentitiesOnly yes
    IdentityAgent none
    UserKnownHostsFile {folder}/known_hosts
    GlobalKnownHostsFile /dev/null
"""


class FarHost:
    """It sees nothing of the `hidden` folders. Unless it `has_python`, nor of Python or tockwork."""

    def __init__(self, hidden=(), *, has_python=False, home="the user's home"):
        for program in ("sshd", "ssh", "ssh-keygen", "unshare", "nsenter", "ip", "ps"):
            if not shutil.which(program, path=_PATH):
                missing(f"The program {program}")
        if os.geteuid() or subprocess.run(["unshare", "-nm", "true"], check=False).returncode:
            missing("Root's right to make namespaces for sshd")
        self.folder = Path(tempfile.mkdtemp(prefix="far"))
        self.home, self.bin = self.folder / home, self.folder / "bin"
        self.spool = self.home / ".local/state/tockwork/jobs"
        self._hidden = [*hidden, *([] if has_python else _python())]
        self._servers = {}
        self._holder = None

    def start(self):
        folder = self.folder
        self.home.mkdir()
        self.bin.mkdir()
        for key in ("key", "host_key"):
            subprocess.run(["ssh-keygen", "-qN", "", "-ted25519", "-f", folder / key], check=True)
        (folder / "known_hosts").write_text(f"far {(folder / 'host_key.pub').read_text()}")
        (folder / "sshd_config").write_text(_SERVER.format(folder=folder))
        (folder / "ssh_config").write_text(_CLIENT.format(folder=folder))
        users = f"root:*:0:0::{self.home}:/bin/bash\nsshd:*:99:99::/run/sshd:/bin/false\n"
        (folder / "passwd").write_text(users)
        (folder / "shadow").write_text("root:*:::::::\n")
        steps = ["ip link set lo up", f"mount --bind {folder}/passwd /etc/passwd"]
        steps += [
            f"mount --bind {folder}/shadow /etc/shadow",
            "mount -t tmpfs -o mode=755 none /run",
        ]
        for path in sorted(map(Path, self._hidden), reverse=True):
            how = "-t tmpfs none" if path.is_dir() else "--bind /dev/null"
            steps.append(f"mount {how} {shlex.quote(str(path))}")
        script = " && ".join([*steps, "mkdir /run/sshd", "echo ready", "exec cat"])
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._holder = subprocess.Popen(
            ["unshare", "-nm", "sh", "-c", script], env={"PATH": _PATH}, cwd="/", **pipes
        )
        assert self._holder.stdout.readline() == b"ready\n"
        self.network = ["nsenter", f"--net=/proc/{self._holder.pid}/ns/net"]
        self.files = ["nsenter", f"--mount=/proc/{self._holder.pid}/ns/mnt"]
        ssh = shlex.join([*self.network, shutil.which("ssh", path=_PATH)])
        (self.bin / "ssh").write_text(f'#!/bin/sh\nexec {ssh} -F {folder}/ssh_config "$@"\n')
        (self.bin / "ssh").chmod(0o755)
        (folder / "sshd.log").touch()
        self.up()
        return self

    def up(self, *names):
        """Start those sshds, or all, that are not running."""
        for name in set(names or PORTS) - set(self._servers):
            before = self._logged("Server listening")
            sshd = [shutil.which("sshd", path=_PATH), "-D", f"-p{PORTS[name]}"]
            files = ["-f", self.folder / "sshd_config", "-E", self.folder / "sshd.log"]
            argv = [*self.network, self.files[1], *sshd, *files]
            self._servers[name] = subprocess.Popen(argv, env={"PATH": _PATH})
            until(lambda before=before: self._logged("Server listening") > before)

    def down(self, *names):
        for name in set(names or PORTS) & set(self._servers):
            self._servers[name].send_signal(signal.SIGSTOP)
            self.cut(name)
            self._servers[name].kill()
            self._servers.pop(name).wait()

    def cut(self, *names):
        """Break the connections."""
        for session in self.sessions(*names):
            with suppress(psutil.Error):
                session.kill()

    def sessions(self, *names):
        """The process at this end of each connection."""
        found = []
        for name in set(names or PORTS) & set(self._servers):
            for process in psutil.Process(self._servers[name].pid).children(recursive=True):
                with suppress(psutil.Error):
                    found += [process] if process.name().startswith("sshd") else []
        return found

    @contextmanager
    def agent(self, socket):
        """An ssh agent with the user's key, which is the only way in to the host `keyless`."""
        argv = [shutil.which("ssh-agent", path=_PATH), "-D", "-a", socket]
        with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as agent:
            try:
                assert agent.stdout.readline()  # once it listens
                env = {"PATH": _PATH, "SSH_AUTH_SOCK": str(socket)}
                subprocess.run(["ssh-add", "-q", self.folder / "key"], env=env, check=True)
                yield
            finally:
                agent.terminate()

    @property
    def logins(self):
        return self._logged("Accepted publickey")

    @property
    def wrong_passwords(self):
        return self._logged("Failed password")

    def processes(self):
        """All that are there, so all come from this object's own."""
        ours, found = os.readlink(f"/proc/{self._holder.pid}/ns/mnt"), []  # noqa: PTH115
        for process in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                if os.readlink(f"/proc/{process.pid}/ns/mnt") == ours:  # noqa: PTH115
                    found.append(process)
        return found

    def remove(self):
        if self._holder:
            self.down()
            for process in self.processes() if self._holder.poll() is None else ():
                with suppress(psutil.Error):
                    process.kill()
            self._holder.communicate()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _logged(self, words):
        return (self.folder / "sshd.log").read_text().count(words)


def _python():
    found = (
        shutil.which(name, path=os.defpath + ":/usr/local/bin") for name in ("python3", "python")
    )
    return {ROOT, *(Path(each).resolve() for each in (sys.executable, *found) if each)}
