"""`GET /metrics`, for Prometheus. No query here grows with the history."""

from collections import Counter
from collections.abc import Iterator, Mapping

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.metrics_core import CounterMetricFamily, GaugeMetricFamily, Metric

from tockwork_server import nodes
from tockwork_server.http.gate import CALLER, HUB
from tockwork_server.hub import Hub
from tockwork_server.jobs import queries
from tockwork_server.jobs.model import FINAL_STATES
from tockwork_server.notices import deliveries, inbox
from tockwork_server.store.transaction import Reader


async def route(request: web.Request) -> web.Response:
    request[CALLER].require_unscoped("/metrics")
    hub = request.app[HUB]
    text = await hub.store.read(lambda db: generate_latest(_Scrape(hub, db)))
    return web.Response(body=text, headers={"Content-Type": CONTENT_TYPE_LATEST})


class _Scrape:
    def __init__(self, hub: Hub, db: Reader) -> None:
        self._hub = hub
        self._db = db

    def collect(self) -> Iterator[Metric]:
        hub, db = self._hub, self._db
        yield from _jobs(db)
        ended = CounterMetricFamily(
            "tockwork_jobs_ended", "Jobs whose end this node recorded.", labels=["state"]
        )
        for state in FINAL_STATES:
            ended.add_metric([state], hub.jobs.ended[state])
        yield ended
        states = Counter(node.state for node in nodes.read_all(db))
        yield _gauge("nodes", "Nodes.", "state", {"up": 0, "down": 0, **states})
        owed = dict.fromkeys(hub.shared.notifiers, 0) | deliveries.count_owed(db)
        yield _gauge("deliveries_retrying", "Deliveries that failed so far.", "notifier", owed)
        yield _gauge("notices_unread", "Unread notices.", None, inbox.count_unread(db))
        yield _gauge("slots", "This node's slots.", None, hub.node.settings["slots"])
        yield _gauge("start_time_seconds", "This node's start.", None, hub.started)
        for namespace in hub.namespaces:
            for each in namespace.metrics(db):
                yield _gauge(each.name, each.meaning, each.label, each.values)


def _jobs(db: Reader) -> Iterator[Metric]:
    idle = dict.fromkeys(["default", *queries.queue_limits(db)], 0.0)
    counts, waits = {"queued": dict(idle), "running": dict(idle)}, dict(idle)
    for queue, state, count in queries.unfinished(db):
        counts[state][queue] = count
    for head in queries.heads(db):
        waits[head.lane.queue] = max(waits.get(head.lane.queue, 0), db.now - head.created)
    for state, by_queue in counts.items():
        yield _gauge(f"jobs_{state}", f"Jobs that are {state}.", "queue", by_queue)
    yield _gauge("queue_wait_seconds", "The age of the job at a queue's front.", "queue", waits)


def _gauge(
    name: str, meaning: str, label: str | None, values: Mapping[str, float] | float
) -> Metric:
    if not isinstance(values, Mapping):
        return GaugeMetricFamily(f"tockwork_{name}", meaning, values)
    assert label
    family = GaugeMetricFamily(f"tockwork_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
