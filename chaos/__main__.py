"""python -m chaos: run the campaign on each Hub side by side, and report."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import click
import psutil

from chaos import campaign, checker
from chaos.faults import KINDS
from chaos.plants import PLANTS
from chaos.stages import STAGES, can_have_a_far_host

SHOWN = 8  # breaches of one rule
_INSIDE = "CHAOS_UNSHARED"


@click.command()
@click.option("--seed", default=1, show_default=True)
@click.option("--faults", type=click.IntRange(1), default=1000, show_default=True, help="In all.")
@click.option("--only", type=click.Choice(list(STAGES)), help="One Hub, and not both.")
@click.option("--plant", type=click.Choice(list(PLANTS)), help="Succeed only if this is caught.")
def main(seed: int, faults: int, only: str | None, plant: str | None) -> None:
    """Run Hubs through faults, and hold their store against what their jobs did."""
    mounts = _unshare()
    if not (mounts and can_have_a_far_host()):
        click.echo("Without root and sshd, NO JOB WILL RUN OVER SSH.")
    names = [only] if only else list(STAGES)
    kinds = ["kill -9"] if plant else list(KINDS)
    terms = campaign.Terms(seed, -(-faults // len(names)), kinds, mounts, plant or "")
    folder, began = Path(tempfile.mkdtemp(prefix="tockwork-chaos-")), time.monotonic()
    folder.chmod(0o711)  # PostgreSQL may run as another user
    click.echo(f"Seed {seed}. Ledgers and logs are in {folder}, which stays if the run fails.")
    with ThreadPoolExecutor() as threads:
        results = list(threads.map(lambda name: campaign.run(folder / name, terms), names))
    broken = {rule for pair in zip(names, results, strict=True) for rule in _report(*pair)}
    total = sum(result.faults.total() for result in results)
    spent = f"{time.monotonic() - began:.0f} s" + (f", {_cpu_seconds():.0f} s of CPU" * mounts)
    click.echo(f"\nSeed {seed}: {total} faults in {spent}. Rules broken: {len(broken)}.")
    if plant:
        caught = PLANTS[plant].rule in broken
        click.echo(f"The planted fault, {plant}, was {'caught' if caught else 'NOT caught'}.")
    if not caught if plant else broken:
        sys.exit(1)
    shutil.rmtree(folder)


def _unshare() -> bool:
    """Start again in namespaces of our own, with which every mount and process ends.

    With a loopback of its own, no campaign can take a port that another's Hub has just had.
    """
    if _INSIDE in os.environ:
        return True
    unshare = ["unshare", "--mount-proc", "--pid", "--ipc", "--net", "--kill-child"]
    unshare += ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    reaper = ["sh", "-c", 'PATH=$PATH:/usr/sbin ip link set lo up && "$@"; exit $?', "sh"]
    if shutil.which("unshare") and subprocess.run([*unshare, *reaper, "true"]).returncode == 0:
        os.execvpe("unshare", [*unshare, *reaper, *sys.orig_argv], os.environ | {_INSIDE: "1"})
    click.echo("This machine allows no mounts of our own, so NO DISK WILL BE FILLED.")
    return False


def _cpu_seconds() -> float:
    """Of all processes that the namespace has or has had."""
    total = 0.0
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def _report(name: str, result: campaign.Result) -> list[str]:
    seen, store = result.evidence, result.evidence.store
    figures = {
        "faults": _listed(result.faults),
        "jobs": len(store.jobs),
        "jobs that ran in a batch": store.batched,
        "jobs that a restore rolled back": len(seen.entries("undone")),
        "attempts": _listed(Counter(ending.state for ending in store.attempts.values())),
        "attempts on a node that was given up": sum(map(seen.was_given_up, seen.entries("start"))),
        "nominal times": sum(run.times for run in store.firings if run.is_timely),
        "runs": _listed(Counter(run.outcome for run in store.firings)),
        "plan runs": len(store.plans),
        "workflows": len(store.workflows),
        "broadcasts": len(seen.entries("broadcast.put")) + len(seen.entries("say")),
        "seconds from the last fault to rest": round(result.recovery),
    }
    click.echo(f"\n{name}")
    for what, figure in figures.items():
        click.echo(f"  {what}: {figure}")
    breaches = checker.check(seen)
    for rule, found in breaches.items():
        click.echo(f"  BROKEN, {len(found)} times: {rule}")
        click.echo("\n".join(f"    {each}" for each in found[:SHOWN]))
    return list(breaches)


def _listed(counts: Counter[str]) -> str:
    return f"{counts.total()} ({', '.join(f'{n} {what}' for what, n in counts.most_common())})"


if __name__ == "__main__":
    main()
