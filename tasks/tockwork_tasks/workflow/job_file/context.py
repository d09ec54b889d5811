"""What a job file needs to know besides its task's settings."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

SHIM = ".tockwork/bin"  # in a run folder: where `cylc` is
REMOTE_SHIM = ".tockwork/far-bin"  # the same, for hosts that are reached with ssh


def path_word(path: str | Path) -> str:
    """For bash. A remote host's folders begin with ~/, since only it knows its home."""
    text = str(path)
    return f"~/{shlex.quote(text[2:])}" if text.startswith("~/") else shlex.quote(text)


class RunContext(NamedTuple):
    """What all jobs of a run share. Points are spelled as the workflow spells them."""

    workflow: str
    uuid: str
    folder: str  # absolute, or beginning with ~/
    cycling_mode: str
    initial_point: str
    final_point: str | None
    utc_mode: bool = False
    rose_environment: tuple[tuple[str, str], ...] = ()


class JobContext(NamedTuple):
    run: RunContext
    point: str
    task: str
    lineage: Sequence[str]  # from `Runtime.lineage`: the task first, root last
    submit_number: int
    try_number: int
    shim: str = SHIM
    id_variable: str | None = None  # that of the job's `System`
    global_init_script: str = ""
    # Variables that bash never evaluates. One that the task declares takes that one's place.
    literals: Mapping[str, str] = MappingProxyType({})

    @property
    def job(self) -> str:
        return f"{self.point}/{self.task}/{self.submit_number:02}"

    @property
    def log_folder(self) -> str:
        return f"{self.run.folder}/log/job/{self.job}"
