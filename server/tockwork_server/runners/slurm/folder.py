"""The files through which the Hub and a Slurm job tell each other what has happened.

Whoever makes `begun` first decides whether the work runs: the job as it starts, or the Hub as it
gives the job up. So the work runs at most once, whatever Slurm was sent or does again.
"""

import os
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from tockwork_server.home import Home
from tockwork_server.jobs.model import Job

# The work writes to a pipe: given the log itself, `echo > /dev/stderr` would empty it. The script
# sits out Slurm's TERM, to record what the work makes of it, and hands on what --signal sends.
_SCRIPT = """\
#!/usr/bin/env bash
cd {folder} && (set -C; echo "$SLURM_JOB_ID" >begun) || exit
exec 3> >(trap '' TERM HUP INT USR1 USR2; exec cat)
copier=$!
(source ./variables && cd {cwd} && exec -- {argv} {copies} 3>&-) >&3 2>&3 &
work=$!
exec 3>&-
ended_early=
trap 'again=1 ended_early=1' TERM HUP INT
trap 'again=1; kill -USR1 $work' USR1
trap 'again=1; kill -USR2 $work' USR2
while again=; wait $work; status=$?; [[ $again ]]; do :; done
for _ in {{1..20}}; do kill -0 $copier 2>/dev/null && sleep 0.05; done
echo "exit $status" >ended
[[ $ended_early ]] || echo "exit $status" >{copy}
exit $status
"""
_WITHDRAWN = "withdrawn"


class Folder:
    """It is also the job's WorkDir, by which the job is found even if its id was never heard."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.script = path / "script"
        self.submission = path / "submission"  # sbatch's status file
        self.answer = path / "answer"  # all that sbatch printed
        self.ended = path / "ended"  # the work's status file
        self._begun = path / "begun"
        self._unwanted = path / "unwanted"

    @classmethod
    def of(cls, home: Home, job: Job) -> "Folder":
        # The time keeps a folder from another database from matching.
        return cls(home.slurm / f"{job.id}.{job.attempt}.{job.created}")

    def fill(
        self,
        argv: Sequence[str],
        variables: Mapping[str, str],
        cwd: Path,
        exit_copy: Path | None,
        copies: str,
    ) -> None:
        """The variables may hold a token, so Slurm is never given them."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        words = [shlex.quote(f"{name}={value}") for name, value in variables.items()]
        (self.path / "variables").write_text(f"export {' '.join(words)}\n", "utf-8")
        paths = {"folder": self.path, "cwd": cwd, "copy": exit_copy or os.devnull}
        quoted = {name: shlex.quote(str(path)) for name, path in paths.items()}
        script = _SCRIPT.format(argv=shlex.join(argv), copies=copies, **quoted)
        self.script.write_text(script, "utf-8")

    def start(self) -> tuple[str, float] | None:
        """The id under which the work began, and when."""
        with suppress(FileNotFoundError):
            if (id := self._begun.read_text("utf-8").strip()).isdigit():
                return id, self._begun.stat().st_mtime
        return None

    def withdraw(self) -> bool:
        """See that the work never begins. False if it is too late for that."""
        with suppress(FileExistsError), self._begun.open("x", encoding="utf-8") as file:
            file.write(_WITHDRAWN)
            file.flush()
            os.fsync(file.fileno())
        return self._begun.read_text("utf-8") == _WITHDRAWN

    def ask_to_end(self) -> None:
        """Have the next poll cancel the job."""
        self.withdraw()
        self._unwanted.touch()

    def is_unwanted(self) -> bool:
        """True also of a job that Slurm took in after its attempt was over."""
        if self.path.exists():
            return self._unwanted.exists()
        return self.path.parent.is_dir()
