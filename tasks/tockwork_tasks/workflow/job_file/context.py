"""What a job file needs to know besides its task's settings."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

STARTS_LATER = "starts_later"  # in a job's arguments: its task starts only after its init-scripts
FAR_SHIM = ".tockwork/far-bin"  # in a run folder: the `cylc` of hosts that are reached with ssh


def path_word(path: str | Path) -> str:
    """For bash. A far host's folders begin with ~/, since only it knows its home."""
    text = str(path)
    return f"~/{shlex.quote(text[2:])}" if text.startswith("~/") else shlex.quote(text)


@dataclass(frozen=True, slots=True, kw_only=True)
class JobContext:
    """Points are spelled as the workflow spells them, and folders are absolute or begin with ~/."""

    workflow: str
    uuid: str
    """The same for all jobs of one run."""
    run_folder: Path
    shim_folder: Path
    """Where `shim.install.install` wrote."""
    cycling_mode: str
    initial_point: str
    final_point: str | None
    point: str
    task: str
    lineage: Sequence[str]
    """From `Runtime.lineage`: the task first, root last."""
    submit_number: int
    try_number: int
    utc_mode: bool = False
    id_variable: str | None = None
    """That of the job's `System`."""
    global_init_script: str = ""
    rose_environment: Mapping[str, str] = field(default_factory=dict)
    literals: Mapping[str, str] = field(default_factory=dict)
    """Variables that bash never evaluates. One that the task declares takes that one's place."""

    @property
    def job(self) -> str:
        return f"{self.point}/{self.task}/{self.submit_number:02}"

    @property
    def log_folder(self) -> str:
        return f"{self.run_folder}/log/job/{self.job}"
