"""What follows an event waits for its handlers, but not for long."""

from tests.support.events import Eventful
from tests.support.workflows import one_line
from tockwork_tasks.workflow.events.outbox import LONGEST_WAIT


async def test_only_children_wait_and_they_go_when_the_handler_ends(live_on_each, gate):
    live_on_each.clock.freeze(live_on_each.clock())
    runtime = f"[[a]]; [[[events]]]; succeeded handlers = {one_line(gate.wait)} && :"
    flow = await Eventful(live_on_each).begin("", "a & x => b; x => y", runtime)
    await flow.reaches("1/b", "waiting", waits_for="handlers")
    await flow.reaches("1/y", "succeeded")
    assert "1/b waits for event handlers" in (await flow.why(id="1/b"))["reason"]
    gate.open()
    assert await flow.outcome() == "completed"


async def test_a_slow_handler_holds_up_nothing_past_the_bound(live, gate):
    live.clock.freeze(live.clock())
    flow = await Eventful(live).begin(f"startup handlers = {one_line(gate.wait)} && :", "a")
    await flow.reaches("1/a", "waiting", waits_for="handlers")
    flow.step_clock(LONGEST_WAIT)
    assert await flow.outcome() == "completed"
    gate.open()
