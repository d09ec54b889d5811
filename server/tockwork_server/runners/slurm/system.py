"""Slurm's commands, and how to read what they print."""

import math
import re
import shlex
import shutil
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from tockwork_server.jobs.model import Job, Outcome
from tockwork_server.runners.slurm import copies, ending
from tockwork_server.runners.slurm.directives import as_words
from tockwork_server.runners.spool import folder as job_folder
from tockwork_server.runners.spool.folder import State
from tockwork_server.runners.spool.program import Program
from tockwork_server.runners.spool.system import Entry, System

_ID = re.compile(r"^(\d+)(?:;\S+)?$", re.MULTILINE)
_ENDS = (
    *("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY"),
    *("NODE_FAIL", "BOOT_FAIL", "DEADLINE", "PREEMPTED"),
)
_UNFILTERED = "unset ${!SQUEUE_*} ${!SCANCEL_*}"  # such variables would hide jobs


class Slurm(System):
    """A job's folder is also its WorkDir, by which it is found even if its id was never heard."""

    name = "Slurm"
    setting = "slurm"
    whereabouts = "in Slurm, as job {id}"
    listing = f"{_UNFILTERED}; squeue --me --all --states=all --noheader '--format=%i|%T|%r|%Z'"
    is_batch = True
    id_variable = "SLURM_JOB_ID"

    def options(self, directives: Mapping[str, str], job_name: str | None = None) -> list[str]:
        return ([f"--job-name={job_name}"] if job_name else []) + as_words(directives)

    def has_time_limit(self, options: Sequence[str]) -> bool:
        return any(word.startswith(("--time=", "-t")) for word in options)

    def is_reached_from_here(self) -> bool:
        return shutil.which("sbatch") is not None

    def files(self, folder: str, job: Job, program: Program) -> dict[str, str]:
        options, log = list(program.options), f"{folder}/log".replace("%", "%%")
        usual = [f"--job-name=tockwork.{job.id}"]
        if job.timeout and not self.has_time_limit(options):
            minutes, seconds = divmod(math.ceil(job.timeout), 60)
            usual.append(f"--time={minutes}:{seconds:02}")
        # Of two options the later wins. The first word is there for a directive that lacks its value.
        own = ["--parsable", "--parsable", "--no-requeue", f"--chdir={folder}"]
        own += [f"--output={log}", f"--error={log}", "--open-mode=append"]
        sbatch = shlex.join(["sbatch", *usual, *options, *own, f"{folder}/script"])
        # Slurm kills what outlives the script, but without cgroups it misses an orphan.
        sweep = f"kill -KILL {job_folder.marked_pids(folder)}"
        id, redirections = f"${self.id_variable}", copies.redirections(options)
        return {
            "submit": job_folder.submit_file(folder, sbatch),
            "script": job_folder.script_file(folder, program, id, redirections, sweep),
        }

    def entries(self, listed: str) -> dict[str, Entry]:
        rows = [row for line in listed.splitlines() if len(row := line.split("|", 3)) == 4]
        return {
            folder: Entry(
                id,
                state,
                reason,
                is_over=state in _ENDS,
                is_ending=state == "COMPLETING",
                has_succeeded=state == "COMPLETED",
            )
            for id, state, reason, folder in rows
        }

    def accepted_as(self, state: State) -> str | None:
        ids: list[str] = _ID.findall(state.answer) if state.submit_status == 0 else []
        return ids[-1] if ids else None

    def refusal(self, state: State) -> str:
        if state.submit_status is None:
            return "sbatch was killed before it answered, as after 'process pool timeout'."
        if state.submit_status == 127:
            return "sbatch was not found. Put Slurm's commands on the PATH of its host."
        said = state.answer or f"sbatch exited with status {state.submit_status}."
        return f"Slurm did not take the job. {said}"

    def why_pending(self, id: str, entry: Entry | None, trouble: str | None) -> str:
        waits = f"It waits in Slurm's queue, as job {id}."
        if trouble:
            return f"{waits} squeue is failing, so the reason is not known: {trouble}"
        if entry and entry.reason != "None":
            return f"{waits} Slurm's reason: {entry.reason}."
        return waits

    def cancelling(self, unwanted: dict[str, Entry], unknown: Collection[tuple[str, Entry]]) -> str:
        """Slurm can take a job in after its attempt is over."""
        if not (unwanted or unknown):
            return ""
        lines = [f"ids=({shlex.join(entry.id for entry in unwanted.values())})"]
        lines += (
            f"[[ -d {shlex.quote(at)} ]] || ids+=({shlex.quote(it.id)})" for at, it in unknown
        )
        return "\n".join([*lines, _UNFILTERED, '[[ -z $ids ]] || scancel "${ids[@]}"'])

    def outcome(self, id: str, state: State, entry: Entry | None, log: Path) -> Outcome:
        return ending.outcome(id, state.outcome, entry, log, began=state.began is not None)
