"""Handlers that are owed while a run changes its node, or loses it."""

from tests.support.events import Eventful, script
from tests.support.waiting import eventually


async def begin(node, gate, **play):
    slow = script("slow", f"tell begun $1; {gate.wait}; tell done $1")
    events = "startup handlers = slow %(host)s; shutdown handlers = tell shutdown %(host)s"
    flow = await Eventful(node).begin(events, files=[slow], play=play)
    await eventually((flow.folder / "told").exists)
    return flow


async def test_a_move_repeats_no_handler_and_keeps_their_order(pair, gate):
    alpha, _ = pair
    flow = await begin(alpha, gate, paused=True)
    await alpha.call("node.condemn", name="alpha")
    await flow.hears("moved")
    await flow.stop()
    gate.open()
    assert await flow.told() == ["begun|alpha", "done|alpha", "shutdown|beta"]


async def test_another_node_does_what_an_ended_run_still_owes(pair, gate):
    alpha, beta = pair
    flow = await begin(alpha, gate)
    await flow.outcome()
    await alpha.stop()
    gate.open()
    flow.live = beta
    assert await flow.told() == ["begun|alpha", "begun|beta", "done|beta", "shutdown|beta"]
