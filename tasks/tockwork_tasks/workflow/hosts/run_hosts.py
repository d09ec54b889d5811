"""The pool of run hosts: which nodes may take a run, and which of them is the best."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from tockwork_server import nodes
from tockwork_server.errors import Conflict
from tockwork_server.nodes import NodeRow
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader
from tockwork_tasks.workflow.engine import queries
from tockwork_tasks.workflow.hosts import probes
from tockwork_tasks.workflow.hosts.probes import ProbeAnswer
from tockwork_tasks.workflow.hosts.ranking import ranking_of
from tockwork_tasks.workflow.running import site

TOPIC = "workflow.hosts"  # a run has been given to a node


def condemned_by_site(db: Reader) -> dict[str, str]:
    """The nodes that global.cylc condemns, each as graceful or forced."""
    names = site.value(site.in_force(db), "scheduler", "run hosts", "condemned") or ()
    return {
        name.removesuffix("!"): "forced" if name.endswith("!") else "graceful"
        for name in sorted(names)
    }


class RunHosts:
    """The nodes and the settings at one moment. A Hub that shares no work has only itself."""

    def __init__(self, hub: Parts, db: Reader) -> None:
        self._hub = hub
        self.nodes = {node.name: node for node in nodes.read_all(db)}
        self.runs = queries.live_runs(db)
        self._load = Counter(row.node for row in self.runs)
        self._condemned, self._ranking = dict[str, str](), ""
        if not hub.tenure.shares_work:
            self.available = [hub.node.name]
            if own := self.nodes.get(hub.node.name):
                self.nodes[own.name] = own._replace(state="up", condemned=None)
            return
        setting = partial(site.value, site.in_force(db), "scheduler", "run hosts")
        named = (hub.node.name if it == "localhost" else it for it in setting("available") or ())
        self.available = list(dict.fromkeys(named))
        self._condemned, self._ranking = condemned_by_site(db), setting("ranking") or ""

    @property
    def everyone(self) -> list[str]:
        """The names among which to choose."""
        staying = (name for name, node in self.nodes.items() if node.shares_work)
        return self.available or [name for name in staying if self._hub.node.heir_of(name) == name]

    def condemned(self, name: str) -> str | None:
        """Graceful, forced, or None."""
        by_call = self.nodes[name].condemned if name in self.nodes else None
        return nodes.harshest(by_call, self._condemned.get(name))

    def bar(self, name: str) -> str | None:
        """What keeps a node from taking any run."""
        if (node := self.nodes.get(name)) is None:
            return "is not a node of this Hub"
        if self.condemned(name):
            return f"is condemned {'by an admin' if node.condemned else 'in global.cylc'}"
        return None if node.state == "up" else f"is {node.state}"

    async def ask(self, names: Sequence[str], markers: list[str]) -> dict[str, ProbeAnswer]:
        able = [name for name in names if not self.bar(name)]
        return await probes.ask(self._hub, able, markers, self._ranking)

    def choose(
        self,
        names: Sequence[str],
        answers: Mapping[str, ProbeAnswer],
        marker: str,
        home: str | None,
    ) -> NodeRow:
        """The best node, or Conflict. The node `home` has the folder, so it needs no marker."""
        faults = {
            name: self._fault(name, answers.get(name), None if name == home else marker)
            for name in names
        }
        if all(faults.values()):
            raise Conflict(" ".join(f"{name!r} {fault}." for name, fault in faults.items()))
        ranking = ranking_of(self._ranking)
        best = min(
            (name for name in names if not faults[name]),
            key=lambda name: (ranking.score(answers[name].readings), self._load[name]),
        )
        self._load[best] += 1
        return self.nodes[best]

    def _fault(self, name: str, answer: ProbeAnswer | None, marker: str | None) -> str | None:
        if bar := self.bar(name):
            return bar
        if answer is None:
            return f"did not answer within {probes.PATIENCE:g} s"
        faults = []
        if marker is not None and marker not in answer.sees:
            faults.append("does not see the run folder")
        if line := ranking_of(self._ranking).failed(answer.readings):
            faults.append(f"fails the ranking's '{line}'")
        shown = ", ".join(f"{key} = {_shown(each)}" for key, each in answer.readings.items())
        return " and ".join(faults) + (f" ({shown})" if shown else "") if faults else None


def _shown(reading: float | None) -> str:
    return "unknown" if reading is None else f"{round(reading, 2):.15g}"
