"""Input within the limits that is far longer, or reaches far further, than is usual."""

import pytest

from tests.fuzz.campaign import watchdog
from tests.fuzz.dice import Dice
from tests.support.definitions import flow, refusal
from tests.support.workflows import Workflow
from tockwork_server.errors import Invalid, TooLarge
from tockwork_tasks.workflow.definition.drawing import draw

LONG = 300_000


def test_a_special_task_with_a_long_gap_is_read():
    special = f"[[special tasks]]; sequential = a{' ' * LONG}b"
    with watchdog():
        [warning] = flow("a", "[[a]]", special).warnings
    assert "No task or family is called a " in warning


def test_a_template_cannot_pad_a_name_to_a_gigabyte():
    message = refusal("a<m>", parameters="m = 1; [[templates]]; m = %999999999s%(m)s")
    assert "does not fit the parameter m" in message


def test_a_graph_of_many_long_recurrences_is_refused_before_all_are_listed():
    scheduling = "cycling mode = integer; initial cycle point = 1; final cycle point = 100000000"
    definition = flow(
        {f"{n}/P1": "a => b => c => d => e => f" for n in range(1, 200)}, "", scheduling
    )
    with watchdog(), pytest.raises(TooLarge, match="more than 500,000 nodes and edges"):
        draw(definition)


def test_a_message_does_not_repeat_the_whole_of_a_long_name():
    message = refusal(f"{'a' * LONG}:finish? => b")
    assert message.endswith("Remove the ?.")
    assert len(message) < 2000


@pytest.mark.parametrize(("offset", "year"), [("P0Y", "9999"), ("P9999Y", "+19998")])
async def test_why_names_a_time_however_far_off(live, offset, year):
    scheduling = f"initial cycle point = 9999; [[xtriggers]]; x = wall_clock({offset})"
    far = await Workflow(live).start("@x => a", "", scheduling, play={"mode": "simulation"})
    why = await far.why(id="9999/a")
    assert why["reason"].endswith(f"waits for the clock to reach {year}-01-01T00:00:00+00:00.")


async def test_the_longest_names_of_a_job_fit_in_the_databases_indexes(start_hub, database):
    dice = Dice(1)
    job = {key: dice.wide_name(100) for key in ("command", "queue", "node")}
    live = await start_hub(database=database)
    schedule = {"name": dice.wide_name(200), "rule": "@yearly", **job}
    await live.call("clockwork.put", **schedule)
    assert (await live.call("clockwork.fire", name=schedule["name"]))["job"] == 1
    for key in job:
        for task, args in ("clockwork.put", {"name": schedule["name"]}), ("job.submit", job):
            with pytest.raises(Invalid, match=f"'{key}' is longer than 400 bytes"):
                await live.call(task, **args | {key: job[key] + "x"})


def test_the_name_of_a_queue_or_an_xtrigger_is_no_longer_than_a_tasks():
    name = "x" * 256
    for graph, scheduling in (
        ("a", f"[[queues]]; [[[{name}]]]; members = a"),
        (f"@{name} => a", f"[[xtriggers]]; {name} = echo()"),
    ):
        assert "is longer than 255 characters" in refusal(graph, "", scheduling)
