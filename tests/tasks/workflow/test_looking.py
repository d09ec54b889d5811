"""Listing instances and events, and reading the definition."""

import pytest

from tests.support.cases import on_one_hub
from tests.support.workflows import Workflow, cycles, source
from tockwork_server.errors import Forbidden, Invalid, NotFound
from tockwork_server.roles import Caller

HOURS = "initial cycle point = 2030; final cycle point = 20300101T06"


async def test_an_instances_events_are_found_by_any_spelling_of_its_point(live):
    flow = await Workflow(live).start({"PT6H": "p1"}, scheduling=HOURS, play={"mode": "skip"})
    await flow.outcome()
    for id in ("20300101T0600Z/p1", "20300101T06/p1", "2030-01-01T07:00+01/p1"):
        assert await flow.happened(id=id) == ["submitted", "started", "succeeded"]
    with pytest.raises(NotFound, match="Did you mean 'p1'"):
        await flow.events(id="20300101T06/p11")


async def test_instances_are_listed_by_task_family_or_glob_in_pages(live_on_each):
    flow = await Workflow(live_on_each).start(
        {"P1": "get_a & get_B & put"},
        "[[F]]; [[get_a, put]]; inherit = F",
        cycles(3),
        play={"mode": "skip"},
    )
    await flow.outcome()
    assert list(await flow.states(task="put")) == ["1/put", "2/put", "3/put"]
    assert list(await flow.states(task="F", point="2")) == ["2/get_a", "2/put"]
    assert list(await flow.states(task="get_[ab]", point="[13]")) == ["1/get_a", "3/get_a"]
    first = await flow.tasks(task="*_a", newest_first=True, limit=2)
    rest = await flow.tasks(task="*_a", newest_first=True, cursor=first["next"])
    assert [task["point"] for task in first["items"] + rest["items"]] == ["3", "2", "1"]


async def test_a_run_time_is_the_jobs_even_if_the_task_is_set_later(live):
    flow = await Workflow(live).start("a => b", "[[a]]; script = sleep 0.1 && false")
    await flow.outcome()
    flow.step_clock(600)
    await flow.set("1/a")
    assert 0.1 <= (await flow.instances())["1/a"]["seconds"] < 600


async def test_the_config_has_inheritance_and_parameters_resolved(live):
    flow = Workflow(live)
    runtime = (
        "[[root]]; script = false; [[[environment]]]; A = 1; [[F]]; script = true; "
        "[[m<n>]]; inherit = F; [[[environment]]]; N = %(n)s"
    )
    await flow.start("m<n> => z", runtime, parameters="n = 1..2", play={"paused": True})
    assert (await flow.config(item="[runtime][m_n2]"))["value"] == {
        "script": "true",
        "inherit": "F",
        "environment": {"A": "1", "N": "2"},
    }
    assert (await flow.config())["value"]["runtime"]["z"]["script"] == "false"
    assert (await flow.config(item="[scheduling][graph]R1"))["value"] == "m<n> => z"
    with pytest.raises(NotFound, match="Did you mean 'm_n1'"):
        await flow.config(item="[runtime][mn1]script")
    with pytest.raises(Invalid, match="no item"):
        await flow.config(item="[runtime")
    with pytest.raises(Forbidden):
        await flow.config(by=Caller("someone", "operate"))


@on_one_hub(
    ("setting", "command"),
    [
        ("script = x=$(cylc scan)", "scan"),
        ("pre-script = true && cylc cyclefoo", "cyclefoo"),
        ("[[[environment]]]; N = `cylc list .`", "list"),
        ("[[[events]]]; failed handlers = cylc clean %(workflow)s", "clean"),
        ("script = if cylc cycletime --equal=1 | cylc bcast --help", None),
        ("script = echo cylc is not called here", None),
        ("[[[environment]]]; N = cylc rocks", None),
        ('script = """; # (cylc scan); """', None),
    ],
)
async def test_validation_warns_of_a_cylc_command_that_is_lacking(live, setting, command):
    text = source("a", f"[[a]]; {setting}")
    warnings = (await live.call("workflow.validate", source=text))["warnings"]
    assert [f"no command {command!r}" in each for each in warnings] == ([True] if command else [])


@on_one_hub(
    ("script", "words"),
    [
        ('until grep -q done "${CYLC_WORKFLOW_LOG_DIR}/log"', "no scheduler log"),
        ("tail ~/cylc-run/up/runN/log/scheduler/log", "no scheduler log"),
        ("cylc__job__poll_grep_workflow_log done", "no scheduler log"),
        ("n=$(sqlite3 $CYLC_WORKFLOW_RUN_DIR/log/db .tables)", "no database"),
        ("cylc__job__disable_fail_signals ERR", "exit status"),
        ("echo > $CYLC_WORKFLOW_LOG_DIR/log.mine 2> /var/log/db/today", None),
    ],
)
async def test_validation_warns_of_a_script_that_needs_cylcs_internals(live, script, words):
    text = source("a", f"[[a]]; script = {script}")
    warnings = (await live.call("workflow.validate", source=text))["warnings"]
    assert [words in each for each in warnings] == ([True] if words else [])


async def test_validation_warns_of_one_in_a_shell_script_of_bin_too(live):
    texts = {"bin/tidy": "#!/usr/bin/env bash\ncylc scan", "bin/tool": "#!/bin/perl\ncylc tui"}
    files = [{"path": path, "text": text} for path, text in texts.items()]
    warnings = (await live.call("workflow.validate", source=source("a"), files=files))["warnings"]
    assert [each.partition(".")[0] for each in warnings] == [
        "bin/tidy: tockwork's cylc has no command 'scan'"
    ]


async def test_the_success_of_a_sequential_task_is_a_branch(live):
    scheduling = cycles(2, "[[special tasks]]; sequential = a")
    flow = await Workflow(live).start({"P1": "a; b"}, "", scheduling, play={"paused": True})
    shown = (await flow.show(ids=["1/a", "1/b"]))["items"]
    assert [task["branches"] for task in shown] == [["succeeded"], []]
