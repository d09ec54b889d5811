"""Whatever arguments a task is given, it has a result or a refusal, and the Hub logs no error."""

import asyncio
import json
import subprocess

import pytest

from tests.fuzz.arguments import Arguments
from tests.fuzz.campaign import TIMES
from tests.fuzz.grammars import DATED, GRAMMAR
from tests.support.hubs import ADMIN, OPERATOR, hold_to_schema
from tests.support.waiting import PATIENCE
from tests.support.workflows import Workflow, cycles

ROUNDS = 2  # calls of each task on one Hub
WORKFLOWS = 2
STEERING = [f"workflow.{verb}" for verb in ("set", "trigger", "remove", "why", "runtime")] * 2
STEERING += [f"workflow.{verb}" for verb in ("hold", "release", "kill", "get", "play", "stop")]
STEERING += ["broadcast.put", "broadcast.put", "broadcast.expire", "broadcast.list"]
DEEP = ["plan.run", "plan.check", "clockwork.put", "broadcast.put", "workflow.put", "workflow.set"]
RUNTIME = (
    "[[root]]; [[[simulation]]]; default run length = PT1H; [[F]]; [[b, c]]; inherit = F; "
    "[[a]]; [[[outputs]]]; x = made it"
)


async def furnish(live):
    await live.call("queue.put", name="narrow", limit=1)
    for name, rule in ("often", "every 2 seconds"), ("nightly", "0 2 * * *"):
        await live.call("clockwork.put", name=name, rule=rule, command="noop")
    await live.run("notify", {"message": "Hello"})
    await live.call("job.submit_many", jobs=[{"command": "noop"}, {"command": "unknown"}])
    await live.call("plan.put", name="stored", plan=[{"task": "job.list"}])
    await live.call("plan.run", name="stored")
    await live.call("plan.run", plan=[{"task": "job.get", "args": {"id": 10**6}}], wait=0)
    for name, step, scheduling in (
        ("flow", "P1", cycles(9)),
        ("dated", "P1D", "initial cycle point = 2030-01-01T00Z"),
    ):
        graph = {step: f"a[-{step}] => a; a:x => F; b | c => d"}
        await Workflow(live, name).start(graph, RUNTIME, scheduling, play={"mode": "simulation"})


@pytest.fixture(params=range(TIMES))
async def live(start_hub, database, monkeypatch):
    live = await start_hub(database=database, node="hub")
    with monkeypatch.context() as patch:
        patch.delattr(subprocess.Popen, "_execute_child")  # were any code to get past `is_tame`
        yield live
        await live.stop()


async def attempt(live, campaign, name, args, by=ADMIN, context=""):
    """Whether the call had a result."""
    with campaign.trying((name, args, context)):
        result = await asyncio.wait_for(live.hub.call(by, name, args), PATIENCE)
        sent = json.dumps(result, allow_nan=False, ensure_ascii=False).encode()
        if name != "rpc.discover":  # whose result is large, and always the same
            hold_to_schema(name, json.loads(sent))
        return True
    return False


async def test_any_arguments_get_a_result_or_a_refusal(live, campaign):
    await furnish(live)
    dice, arguments = campaign.dice, Arguments(campaign.dice, live.hub.registry)
    names = (arguments.tasks + DEEP * 3) * ROUNDS
    # What deletes comes last, so that the rest has something to work on.
    for name in sorted(dice.sample(names, len(names)), key=lambda name: name.endswith(".delete")):
        if dice.chance(0.02):
            Workflow(live).step_clock(dice.choice([5, 3600]))
        by = OPERATOR if dice.chance(0.1) else ADMIN
        await attempt(live, campaign, name, arguments.tame(name), by)
    campaign.conclude()


async def test_any_workflow_can_be_simulated_steered_and_reloaded(live, campaign):
    dice, arguments = campaign.dice, Arguments(campaign.dice, live.hub.registry)
    for number in range(WORKFLOWS):
        flow, grammar = Workflow(live, f"flow{number}"), dice.choice([GRAMMAR, DATED])
        for step in "play", "reload":
            text = None
            while not (text and await attempt(live, campaign, "workflow.put", text)):
                text = {"name": flow.name, "source": dice.expand(grammar, "«flow»")}
            args = {"name": flow.name} | ({"mode": "simulation"} if step == "play" else {})
            await attempt(live, campaign, f"workflow.{step}", args, context=text)
            for name in dice.choices(STEERING, k=8):
                await steer(live, campaign, flow, name, arguments.tame(name), text)
        await attempt(live, campaign, "workflow.stop", {"name": flow.name, "mode": "kill"})
    campaign.conclude()


async def steer(live, campaign, flow, name, args, text):
    """Aim a call at the workflow, and mostly at instances that it really has."""
    flow.step_clock(campaign.dice.choice([0, 11]))
    args["workflow" if name.startswith("broadcast") else "name"] = flow.name
    with campaign.trying(text):
        ids = [each["id"] for each in (await flow.tasks(limit=20))["items"]]
        if ids and campaign.dice.chance(0.7):
            id = campaign.dice.choice(ids)
            await flow.why(id=id)
            point = id.partition("/")[0]
            real = {"id": id, "ids": [id], "points": [point], "after": point, "before": point}
            args |= {key: real[key] for key in args if key in real}
    await attempt(live, campaign, name, args, context=text)
