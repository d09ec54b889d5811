"""A real Slurm of one node. It listens on every interface, so it gets a network of its own.

Its commands, in `bin`, enter that network. A Hub needs only those on its PATH, and stays outside.
"""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psutil

from tests.support.missing import missing
from tests.support.waiting import PATIENCE, until

_PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"
_COMMANDS = ("sbatch", "squeue", "scancel", "scontrol", "sinfo")
_PROGRAMS = (*_COMMANDS, "munged", "slurmctld", "slurmd", "unshare", "nsenter", "ip")

_SETTINGS = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
KillWait=5
NodeName={host} NodeAddr=127.0.0.1 CPUs=16 RealMemory=1000
PartitionName=main Nodes=ALL Default=YES State=UP
"""

# A file NAME.instead, if there is one, runs in the command's place, and is given the real one.
_COMMAND = """\
#!/bin/sh
echo "{name} $*" >>{folder}/calls
set -- {enter} {program} "$@"
[ -e {folder}/{name}.instead ] && exec sh {folder}/{name}.instead "$@"
exec "$@"
"""


class Slurm:
    def __init__(self, node=()):
        """`node` is a command that enters the namespaces in which jobs are to run."""
        self._node = node
        for program in _PROGRAMS:
            if not shutil.which(program, path=_PATH):
                missing(f"Slurm's {program}")
        if os.geteuid() or subprocess.run(["unshare", "-n", "true"], check=False).returncode:
            missing("Root's right to make a network namespace for Slurm")
        self.folder = Path(tempfile.mkdtemp(prefix="slurm"))  # a socket's path must be short
        self.bin = self.folder / "bin"
        self._daemons = []

    def start(self):
        folder = self.folder
        folder.chmod(0o755)
        for name in ("bin", "state", "spool"):
            (folder / name).mkdir()
        host = socket.gethostname().partition(".")[0]
        (folder / "slurm.conf").write_text(_SETTINGS.format(folder=folder, host=host))
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        files = (f"--{each}-file={folder}/munge.{each}" for each in ("key", "pid", "seed"))
        network = 'ip link set lo up && ip addr add 127.0.0.2/8 dev lo && exec "$@"'
        munged = ["munged", "-F", "--force", f"--socket={folder}/munge.socket", *files]
        pid = self._daemon("unshare", "-n", "sh", "-c", network, "sh", *munged)
        until((folder / "munge.socket").exists)
        enter = f"nsenter --net=/proc/{pid}/ns/net env SLURM_CONF={folder}/slurm.conf"
        for name in _COMMANDS:
            program = shutil.which(name, path=_PATH)
            text = _COMMAND.format(name=name, folder=folder, enter=enter, program=program)
            (folder / "bin" / name).write_text(text)
            (folder / "bin" / name).chmod(0o755)
        self._daemon(*enter.split(), "slurmctld", "-D")
        self._daemon(*self._node, *enter.split(), "slurmd", "-D")
        until(lambda: self("sinfo", "-h", "-o%t", check=False) == "idle")

    def __call__(self, command, *args, check=True):
        argv = [self.folder / "bin" / command, *args]
        done = subprocess.run(argv, capture_output=True, text=True, timeout=PATIENCE, check=check)
        return done.stdout.strip()

    def jobs(self):
        """The state of each job that this test's Hubs have submitted, by its id."""
        home = os.environ["XDG_STATE_HOME"]
        rows = (line.split() for line in self("squeue", "-h", "-tall", "-o%i %T %Z").splitlines())
        return {id: state for id, state, folder in rows if folder.startswith(f"{home}/")}

    def calls(self):
        return (self.folder / "calls").read_text()

    def instead(self, command, script):
        """Have a command misbehave, or with None behave again. "$@" is the real call."""
        path = self.folder / f"{command}.instead"
        if script is None:
            path.unlink()
        else:
            path.with_suffix(".draft").write_text(script)
            path.with_suffix(".draft").replace(path)

    def reset(self):
        for path in self.folder.glob("*.instead"):
            path.unlink()
        self("scancel", "--me")

    def remove(self):
        try:
            if len(self._daemons) == 3:
                until(lambda: not self("squeue", "-h", check=False))
        finally:
            for daemon in reversed(self._daemons):
                for process in [*psutil.Process(daemon.pid).children(), daemon]:
                    process.kill()
                daemon.wait()
            shutil.rmtree(self.folder, ignore_errors=True)

    def _daemon(self, *argv):
        with (self.folder / "daemons.log").open("ab") as log:
            daemon = subprocess.Popen(argv, stdout=log, stderr=log, env={"PATH": _PATH})
        self._daemons.append(daemon)
        return daemon.pid
