"""Workflows on a host that is reached with ssh, beside Cylc on the same sshd."""

import shutil
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks import flows
from benchmarks.bench import PEERS, ROOT, Bench, answer_of, timed
from benchmarks.flows import Graph
from benchmarks.report import Figure
from tests.support.far_host import FarHost
from tests.support.processes import Command

_SITE = """
[platforms]
    [[login1]]
        ssh command = {ssh} -oBatchMode=yes
        cylc path = {cylc}
"""


def over_ssh(bench: Bench) -> Iterator[Figure]:
    """A fan-out of 100 and a tree of 500 tasks in the background of another host, the whole command"""
    far = FarHost(has_python=True, home="home")  # Cylc needs its Python there, and a plain path
    bench.callback(far.remove)
    far.start()
    _run(bench, far, flows.tree(bench.size(500)))
    yield Figure("logins for 500 tasks: tockwork", far.logins, "", at_most=49)
    fan = flows.fan(bench.size(100))
    ours = bench.median(lambda: _run(bench, far, fan))
    shutil.rmtree(far.home / "cylc-run")
    before = far.logins
    home = bench.folder()
    _write(far, fan, home, home / "cylc-run/flow")
    in_network = *far.network, far.files[1], "env", "-C", ROOT, PEERS / "python"
    theirs = float(answer_of(*in_network, "-m", "benchmarks.peers.time_cylc", home, "play"))
    yield Figure("logins for the fan-out: Cylc", far.logins - before, "")
    yield Figure("fan-out: tockwork", ours, "s")
    yield Figure("fan-out: Cylc", theirs, "s")
    yield Figure("fan-out: speed of tockwork to Cylc's", theirs / ours, "x", at_least=5)


def _run(bench: Bench, far: Any, graph: Graph) -> float:
    home, flow = bench.folder(), bench.folder() / "flow"
    _write(far, graph, home, flow)
    with closing(Command(home)) as command:
        running = command.start("workflow", "run", flow)
        seconds = timed(running.popen.wait)
        if running.wait():
            raise SystemExit(f"The workflow failed:\n{running.output}")
    return seconds


def _write(far: Any, graph: Graph, home: Path, flow: Path) -> None:
    """The same two files for both."""
    (home / "global.cylc").write_text(_SITE.format(ssh=far.bin / "ssh", cylc=PEERS))
    flow.mkdir(parents=True)
    (flow / "flow.cylc").write_text(f"{flows.source(graph)}platform = login1\n")
