"""Links in ~/cylc-run, where Cylc keeps its runs. They are made only for a job that looks there.

~/cylc-run/NAME leads to the current run's folder. In that, runN and run1, run2... lead to the runs.
"""

import asyncio
import os
import re
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa

from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader
from tockwork_tasks.workflow.engine import queries
from tockwork_tasks.workflow.engine.rows import RunRow
from tockwork_tasks.workflow.tables import runs as run_table

_NAMES = sa.select(run_table.c.name).where(run_table.c.current)

# What follows the folder's name, or is the value of a variable that might.
_PATHS = re.compile(r"""(?:cylc-run/|CYLC_RUN_DIR\}?"?/|=)["']?([\w.+@/-]+)""")


async def link(hub: Parts, workflow: str, job_file: str) -> None:
    """For the job's own workflow, and for each other that it names."""
    if "cylc-run" not in job_file:
        return
    paths = {f"{path}/" for path in (workflow, *_PATHS.findall(job_file))}

    def look(db: Reader) -> list[list[RunRow]]:
        named = (
            name for name in db.scalars(_NAMES) if any(p.startswith(f"{name}/") for p in paths)
        )
        return [queries.runs_of(db, name) for name in named]

    home = Path(hub.job_environment.get("HOME") or Path.home())
    for runs in await hub.store.read(look):
        await asyncio.to_thread(_link_runs, home / "cylc-run", hub.home.root, runs)


def _link_runs(cylc_run: Path, base_folder: Path, runs: Sequence[RunRow]) -> None:
    current = max(runs, key=lambda run: run.number)
    folder, link = base_folder / current.folder, cylc_run / current.name
    with suppress(OSError):  # the job finds out, if it matters
        for name, run in {"runN": current, **{f"run{run.number}": run for run in runs}}.items():
            with suppress(FileExistsError):
                (folder / name).symlink_to(os.path.relpath(base_folder / run.folder, folder))
        if _is_free(link, folder):
            link.parent.mkdir(parents=True, exist_ok=True)
            draft = link.with_name(f".{uuid.uuid4().hex}")
            draft.symlink_to(folder)
            draft.replace(link)


def _is_free(link: Path, folder: Path) -> bool:
    """A link gives way only if it leads to another run of this workflow, or to a deleted run."""
    if not link.is_symlink():
        return not link.exists()
    old = link.readlink()
    is_deleted = not link.exists() and old.match("workflows/*/run[0-9]*-*")
    return old != folder and (old.parent == folder.parent or is_deleted)
