"""Whatever calls come in whatever order, a run's books stay true and it can still be ended."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from tests.support.waiting import eventually
from tests.support.workflows import Workflow, cycles, source
from tockwork_server.errors import Refusal
from tockwork_tasks.workflow.engine import queries

GRAPHS = [
    {"R1": "p", "P1": "p[^] & c[-P1] => a? => F; F:finish-all => c; a:fail? => !f1 & c; @x => f2"},
    {"P1": "a?; a[+P1]:start => f1; a? | f1 => c; p", "P2": "c:x? & p => f2"},
]
SCHEDULING = cycles(
    4,
    "runahead limit = P1; [[queues]]; [[[default]]]; limit = 2; "
    "[[special tasks]]; sequential = p; [[xtriggers]]; x = workflow_state(no//1/such)",
)
RUNTIME = (
    "[[root]]; execution retry delays = PT1H; [[[outputs]]]; x = x; "
    "[[[simulation]]]; default run length = PT0S; [[F]]; [[f1, f2]]; inherit = F; "
    "[[a]]; [[[simulation]]]; fail cycle points = 2; "
    "[[p, f1]]; [[[simulation]]]; default run length = P1D"
)
POINTS = ["1", "2", "3", "4", "*", "9", "^", "$", "", "[", "P1"]
NAMES = ["a", "c", "p", "F", "f1", "f2", "*", "*:waiting", "root", "a/01"]


async def steer(flow, chance):
    id = f"{chance.choice(POINTS)}/{chance.choice(NAMES)}"
    point = chance.choice(POINTS[:4])
    calls = [
        *((verb, {"ids": [id]}) for verb in ("trigger", "trigger", "hold", "release", "kill")),
        *((verb, {"ids": [id]}) for verb in ("remove", "set")),
        ("set", {"ids": [id], "outputs": [chance.choice(["x", "fail", "expired", "started"])]}),
        ("set", {"ids": [id], "prerequisites": [chance.choice(["all", "xtrigger/all", "1/p"])]}),
        *((verb, {"id": id}) for verb in ("why", "runtime")),
        *((verb, {"after": point}) for verb in ("hold", "stop")),
        *((verb, {}) for verb in ("pause", "play", "play", "why", "reload", "graph")),
        ("trigger", {"ids": [id], "downstream": True}),
        ("show", {"ids": [id]}),
        ("play", {"final": chance.choice(["3", "5", "reload"]), "stop_after": "reload"}),
        ("stop", {"mode": chance.choice(["clean", "now", "kill"])}),
        ("put", {"source": source(chance.choice(GRAPHS), RUNTIME, SCHEDULING)}),
    ]
    verb, args = chance.choice(calls)
    with suppress(Refusal):
        await getattr(flow, verb)(**args)


def check_books(db):
    run = queries.get(db, "flow")
    pool = queries.pool(db, run.id)
    tally = {gate: sum(counts.values()) for gate, counts in run.tally.items() if gate != "reach"}
    assert tally == Counter(task.gate for task in pool)
    assert all((task.gate == "job") == (task.state in ("submitted", "running")) for task in pool)
    assert not pool or run.base == min(task.point for task in pool)
    if run.is_live and run.stop_after is None:
        assert all(task.point > run.runahead for task in pool if task.gate == "runahead")


@pytest.mark.parametrize("seed", range(3))
async def test_random_steering_keeps_the_books_true(live, seed):
    chance = random.Random(seed)
    flow = await Workflow(live).start(GRAPHS[0], RUNTIME, SCHEDULING, play={"mode": "simulation"})
    for _ in range(150):
        await steer(flow, chance)
        await live.hub.store.read(check_books)
    await flow.stop(mode="kill")

    async def has_no_jobs():
        return not {"submitted", "running"} & set((await flow.get())["counts"])

    await eventually(has_no_jobs)
    assert await flow.outcome() in ("stopped", "completed")
