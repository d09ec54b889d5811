"""A new definition for a run that has begun: from a put, or from an edit in the run folder."""

import re

import pytest

from tests.support.cases import on_one_hub
from tests.support.hubs import OPERATOR
from tests.support.workflows import Workflow, another_workflow, cycles, source
from tockwork_server.errors import Conflict, Invalid

SKIP = {"mode": "skip"}
PAUSED = {"mode": "skip", "paused": True}
TEMPLATE = "#!jinja2\n" + source(
    "a", "[[a]]; script = echo {{ TO | default('test') }} {{ N | default(0) }}"
)


async def ran(flow):
    return {id: task["submits"] for id, task in (await flow.instances()).items() if task["submits"]}


async def script_of_a(flow):
    return (await flow.runtime(id="1/a"))["settings"]["script"]["value"]


async def paused_template(live, text=TEMPLATE, **put):
    """Gives the workflow, and the flow.cylc of its run folder."""
    flow = Workflow(live)
    await flow.put(source=text, **put)
    return flow, live.home / (await flow.play(paused=True))["folder"] / "flow.cylc"


async def test_template_variables_are_kept_until_changed_or_cleared(live):
    flow, _ = await paused_template(live, vars={"TO": "customers", "N": 1})
    for args, script in [
        ({}, "echo customers 1"),
        ({"vars": {"N": 2}}, "echo customers 2"),
        ({"vars": {"N": 3}, "clear_vars": True}, "echo test 3"),
    ]:
        await flow.put(source=TEMPLATE + "# edited", **args)
        await flow.reload()
        assert await script_of_a(flow) == script


async def test_an_edit_in_the_run_folder_becomes_the_latest_version(live_on_each):
    flow, file = await paused_template(live_on_each, vars={"TO": "customers"})
    (file.parent / "result").write_text("a job's")
    (file.parent / "more.cylc").write_text("post-script = true")
    file.write_text(edited := TEMPLATE.replace("echo", "echo new") + "%include more.cylc\n")
    assert (await flow.reload(by=OPERATOR))["changed"]
    assert await script_of_a(flow) == "echo new customers 0"
    stored = await flow.source()
    assert (stored["source"], stored["role"]) == (edited, "admin")
    assert [each["path"] for each in stored["files"]] == ["more.cylc"]
    assert not (await flow.reload())["changed"]


async def test_an_edit_and_a_put_are_refused_together(live):
    flow, file = await paused_template(live)
    file.write_text(edited := TEMPLATE.replace("echo", "echo edited"))
    await flow.put(source=TEMPLATE.replace("echo", "echo put"))
    with pytest.raises(Conflict, match=rf": {re.escape(str(file))} was edited .* put by admin"):
        await flow.reload()
    assert file.read_text() == edited
    file.unlink()
    await flow.reload()
    assert "echo put" in file.read_text()


async def test_an_edit_that_is_wrong_or_would_lose_the_puts_environment_is_refused(live):
    text = TEMPLATE.replace("TO |", "environ['TO_WHOM'] |")
    flow, file = await paused_template(live, text, environ={"TO_WHOM": "customers"})
    file.write_text(text.replace("echo", "echo new"))
    with pytest.raises(Conflict, match="environment of the shell"):
        await flow.reload()
    file.write_text(text + "{{")
    with pytest.raises(Invalid, match=r"flow\.cylc"):
        await flow.reload()
    assert await script_of_a(flow) == "echo customers 0"


async def test_a_new_child_runs_in_active_cycles_and_is_named_in_finished_ones(live_on_each):
    scheduling = cycles(3, "runahead limit = P0")
    flow = await Workflow(live_on_each).start(
        {"R1": "i", "P1": "a => b"}, "", scheduling, play=PAUSED
    )
    await flow.hold("2/b")
    await flow.play()
    await flow.reaches("2/b", "waiting", waits_for="release")
    await flow.put(source=source({"R1": "i", "P1": "a => new => b; i[^] => x"}, "", scheduling))
    started, left_out = (await flow.reload())["warnings"]
    assert started.endswith("starts 2/new, 2/x.")
    assert left_out.endswith(": 1/x, 1/new.")
    await flow.release(all=True)
    assert await flow.outcome() == "completed"
    assert [id for id in await ran(flow) if id[2:] in ("new", "x")] == [
        *("2/new", "2/x", "3/new", "3/x")
    ]


@on_one_hub("verb", [("play",), ("reload",), ("trigger", "1/a")])
async def test_new_tasks_of_a_completed_run_are_named_once_in_every_cycle(live, verb):
    flow = await another_workflow(live).start({"R1": "i", "P1": "a"}, "", cycles(3))
    assert await flow.outcome() == "completed"
    await flow.put(source=source({"R1": "i", "P1": "i[^] => a & x; new"}, "", cycles(3)))
    left_out, *_ = (await getattr(flow, verb[0])(*verb[1:]))["warnings"]
    assert left_out.endswith(": 3/x, 3/new, 2/x, 2/new, 1/x, 1/new.")


@on_one_hub(
    ("graph", "left_out"),
    [
        ({"P1": "a?; a[-P1]? => new"}, "2/new, 1/new"),
        ({"P1": "a?; new[-P1] => new"}, "1/new"),
        ({"P1": "a?; a[^]? & new[-P1] => new"}, "1/new"),
        ({"P1": "a?", "R1": "new"}, "1/new"),
        ({"P1": "a?", "R1": "new", "+P1/P1": "a[^]:fail? => never"}, "1/new"),
    ],
)
async def test_a_new_instance_with_no_parent_in_the_run_is_named_in_a_finished_cycle(
    live, graph, left_out
):
    flow = await another_workflow(live).start({"P1": "a?"}, "", cycles(3), play=PAUSED)
    await flow.set("1/a", "2/a")
    await flow.put(source=source(graph, "", cycles(3)))
    assert f"trigger them: {left_out}." in (await flow.reload())["warnings"][-1]
    assert (await flow.why(id="1/new"))["code"] == "passed"


@on_one_hub(
    ("graph", "blocked"),
    [
        ({"P1": "a; new[-P1] => new"}, "3/new"),
        ({"P1": "a & new[-P1] => new"}, "3/new"),
        ({"P1": "a; new[^] => b", "R1": "new"}, "3/b"),
        ({"P1": "new[^] => a", "R1": "new"}, "4/a"),
        ({"P1": "a => new"}, None),
        ({"P1": "a | new[-P1] => new"}, None),
    ],
)
async def test_a_reload_names_what_waits_for_an_instance_that_it_left_out(live, graph, blocked):
    flow = await another_workflow(live).start({"P1": "a; z"}, "", cycles(4), play=PAUSED)
    await flow.set("1", "2", "3/a")
    await flow.put(source=source(graph | {"+P0/P1": "z"}, "", cycles(4)))
    *started, left_out = (await flow.reload())["warnings"]
    assert left_out.partition("follows from them: ")[2] == (f"{blocked}." if blocked else "")
    assert bool(started) == (blocked is None)


@pytest.mark.parametrize("ends", [("1/a", "2/a"), ("2/a", "1/a")])
async def test_a_trigger_that_brings_in_a_definition_names_the_unstarted_task(live, ends):
    flow = await Workflow(live).start({"P1": "a"}, "", cycles(3), play=PAUSED)
    for id in ends:
        await flow.set(id)
    await flow.stop()
    await flow.put(source=source({"P1": "a; new"}, "", cycles(3)))
    left_out, unstarted, _paused = (await flow.trigger("1/a"))["warnings"]
    assert left_out.endswith(": 2/new, 1/new.")
    assert unstarted.endswith("by itself: 3/new.")


async def test_a_task_that_loses_its_parents_after_its_first_instance_is_named(live):
    graph = {"R1": "b", "+P1/P1": "a => b"}
    flow = await Workflow(live).start(graph, "", cycles(2), play=PAUSED)
    await flow.put(source=source(graph | {"+P1/P1": "a; b"}, "", cycles(2)))
    (unstarted,) = (await flow.reload())["warnings"]
    assert unstarted.endswith("by itself: 2/b.")


async def test_a_task_that_one_reload_took_out_and_the_next_put_back_runs(live):
    flow = await Workflow(live).start("a => b; c", play=PAUSED)
    await flow.set("1/a")
    for graph in ("a; c", "a => b; c"):
        await flow.put(source=source(graph))
        await flow.reload()
    await flow.play()
    assert await flow.outcome() == "completed"
    assert await ran(flow) == {"1/b": 1, "1/c": 1}


async def test_a_stall_points_first_at_the_task_that_was_never_made(live):
    flow = await Workflow(live).start("a => b", play=PAUSED)
    await flow.put(source=source("a => b; new => next => b"))
    await flow.reload()
    await flow.play()
    assert await flow.outcome() == "stalled"
    assert (await flow.why())["advice"].startswith("1/new has never run")
    await flow.trigger("1/new")
    assert await flow.outcome() == "completed"


@on_one_hub("graph", ["a => b", "b[-P1] => a => b", "a; a[+P1] => b"])
async def test_a_finished_run_goes_on_into_cycles_that_are_added(live, graph):
    flow = await another_workflow(live).start({"P1": graph}, "", cycles(2), play=SKIP)
    whole = await another_workflow(live).start({"P1": graph}, "", cycles(4), play=SKIP)
    assert await flow.outcome() == await whole.outcome() == "completed"
    await flow.put(source=source({"P1": graph}, "", cycles(4)))
    assert "fresh" not in str((await flow.play())["warnings"])
    assert await flow.outcome() == "completed"
    assert await ran(flow) == await ran(whole)


@on_one_hub(
    ("play", "is_played_again"),
    [({}, False), ({}, True), ({"final": "2"}, False), ({"final": "2"}, True)],
)
async def test_the_advice_for_a_finished_run_leads_into_added_cycles(live, play, is_played_again):
    flow = await another_workflow(live).start({"P1": "a"}, "", cycles(2), play=SKIP | play)
    assert await flow.outcome() == "completed"
    if is_played_again:
        await flow.play()
    await flow.put(source=source({"P1": "a"}, "", cycles(3)))
    *going_on, afresh = (await flow.why())["actions"]
    assert afresh["args"]["fresh"]
    for action in going_on:
        await live.call(action["task"], **action["args"])
    await flow.reaches("3/a", "succeeded")
    assert await ran(flow) == {"1/a": 1, "2/a": 1, "3/a": 1}


async def test_a_play_says_that_its_own_final_point_keeps_a_run_from_going_on(live):
    flow = await Workflow(live).start({"P1": "a"}, "", cycles(3), play=SKIP | {"final": "2"})
    assert await flow.outcome() == "completed"
    [details] = (await flow.play())["warning_details"]
    assert details["actions"][0]["args"]["final"] == "reload"
