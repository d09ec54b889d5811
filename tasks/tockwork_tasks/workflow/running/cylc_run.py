"""Links in ~/cylc-run, where Cylc keeps its runs, and so where scripts and Rose look for them.

~/cylc-run/NAME leads to the current run's folder. In that, runN and run1, run2... lead to the runs.
"""

import asyncio
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tockwork_server.home import Home, drafting
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader
from tockwork_tasks.workflow.engine import queries
from tockwork_tasks.workflow.engine.rows import RunRow

EARLIER_RUNS = 100  # that a run's folder links to, or else each run would cost more than the last


def place_of(hub: Parts, workflow: str) -> Path:
    return Path(hub.job_environment.get("HOME") or Path.home(), "cylc-run", workflow)


async def link(hub: Parts, workflow: str) -> None:
    def latest(db: Reader) -> list[RunRow]:
        last = current.number if (current := queries.find(db, workflow)) else 0
        return queries.numbered(db, workflow, last - EARLIER_RUNS, last)

    if runs := await hub.store.read(latest):
        await asyncio.to_thread(_link_runs, place_of(hub, workflow), hub.home.root, runs)


def is_someone_elses(link: Path) -> bool:
    """Such as a run of Cylc. A folder that only holds the links of NAME/... does not count."""
    theirs = ("_cylc-install", "flow.cylc", "suite.rc")
    return any(os.path.lexists(link / each) for each in theirs) and not _is_ours(link)


def unlink(link: Path, folder: Path) -> None:
    """If it leads to this folder."""
    with suppress(OSError):
        if link.readlink() == folder:
            link.unlink()


def unlink_run(base_folder: Path, gone: RunRow, others: Sequence[RunRow]) -> None:
    """Take a deleted run's link out of the later runs' folders."""
    for run in others:
        folder = base_folder / run.folder
        target = os.path.relpath(base_folder / gone.folder, folder)
        unlink(folder / f"run{gone.number}", Path(target))


def _link_runs(link: Path, base_folder: Path, runs: Sequence[RunRow]) -> None:
    current = max(runs, key=lambda run: run.number)
    folder = base_folder / current.folder
    with suppress(OSError):  # a job finds out, if it matters
        for name, run in {"runN": current, **{f"run{run.number}": run for run in runs}}.items():
            with suppress(FileExistsError):
                (folder / name).symlink_to(os.path.relpath(base_folder / run.folder, folder))
        # The place of `a/b` lies inside the run folder of `a`, if there is such a workflow.
        if _is_free(link, folder) and not any(map(_is_ours, link.parents)):
            link.parent.mkdir(parents=True, exist_ok=True)
            with drafting(link) as draft:
                draft.symlink_to(folder)


def _is_ours(link: Path) -> bool:
    """Whether it is a link that some Hub has made."""
    if not link.is_symlink():
        return False
    target = link.readlink()
    return "workflows" in target.parts and target.match("run[0-9]*-*")


def _is_free(link: Path, folder: Path) -> bool:
    """A link gives way if it leads to this workflow's other run, a deleted one or a stopped Hub's."""
    if not _is_ours(link):
        return not os.path.lexists(link)
    old = link.readlink()
    if old.parent == folder.parent or not link.exists():
        return old != folder
    bases = (Home(each.parent) for each in old.parents if each.name == "workflows")
    return any(base.token.exists() and not base.advertised() for base in bases)
