"""Jobs that look for run folders in ~/cylc-run."""

import pytest

from tests.support.waiting import eventually
from tests.support.workflows import Workflow, source
from tockwork_tasks.workflow import history
from tockwork_tasks.workflow.running import cylc_run


async def ran(live, setting, name="site/daily"):
    """Gives the workflow, once its one task has ended, and its run folder."""
    flow = await Workflow(live, name).start("a", f"[[a]]; {setting}")
    await flow.outcome()
    return flow, live.home / (await flow.get())["folder"]


@pytest.mark.parametrize(
    "setting",
    [
        "env-script = : rose task-env",
        "init-script = test -d $CYLC_RUN_DIR/site/daily",
        "[[[environment]]]; OUT = ~/cylc-run/${CYLC_SUITE_NAME}/share",
        "script = test ~/cylc-run/site/daily/runN/share -ef $CYLC_WORKFLOW_SHARE_DIR",
    ],
)
async def test_a_job_that_looks_there_finds_its_run_folder(user_home, live, setting):
    flow, folder = await ran(live, setting)
    assert await flow.states() == {"1/a": "succeeded"}
    assert (user_home / "cylc-run/site/daily").readlink() == folder


async def test_the_links_are_there_from_the_play_to_the_delete(user_home, live):
    flow = await Workflow(live, "daily").start("a", play={"paused": True})
    link, folder = user_home / "cylc-run/daily", live.home / (await flow.get())["folder"]
    assert (link / "runN/_cylc-install/source/share").samefile(folder / "share")
    await ran(live, "script = true", "daily/inner")
    assert not (folder / "inner").exists()
    await flow.delete()
    await eventually(lambda: not link.is_symlink())


async def test_a_link_gives_way_once_its_hub_has_stopped(user_home, serve, live):
    other = serve("other")
    other.client.workflow.put(name="daily", source=source("a"))
    theirs = other.home / other.client.workflow.play(name="daily", paused=True)["folder"]
    flow, _ = await ran(live, "script = true", "daily")
    assert (user_home / "cylc-run/daily").readlink() == theirs
    other.stop()
    ours = live.home / (await flow.play(fresh=True))["folder"]
    assert (user_home / "cylc-run/daily").readlink() == ours


async def test_a_play_warns_of_a_run_of_cylc_in_its_place(user_home, live):
    (user_home / "cylc-run/daily/_cylc-install").mkdir(parents=True)
    await (flow := Workflow(live, "daily")).put(source=source("a"))
    [details] = (await flow.play(paused=True))["warning_details"]
    assert details["code"] == "cylc_run_taken"


async def test_a_job_finds_the_runs_of_another_workflow(user_home, live):
    up, _ = await ran(live, "script = basename $CYLC_WORKFLOW_RUN_DIR > ../../../share/x", "up")
    script = "script = cut -c1-4 ~/cylc-run/$UP/run{N,1}/share/x; [[[environment]]]; UP = up"
    down, _ = await ran(live, script)
    assert (await down.printed("1/a")).split() == ["run1", "run1"]
    for flow in up, down:
        await flow.play(fresh=True)
        await flow.outcome()
    assert (await down.printed("1/a")).split() == ["run2", "run1"]


@pytest.mark.parametrize(
    ("target", "exists", "gives_way"),
    [
        ("hub/workflows/daily/run1-ab", False, True),
        ("hub/workflows/daily/run1-ab", True, False),
        ("unmounted/cylc-run/daily", False, False),
    ],
)
async def test_only_a_link_to_a_past_run_gives_way(user_home, live, target, exists, gives_way):
    link = user_home / "cylc-run/site/daily"
    link.parent.mkdir(parents=True)
    link.symlink_to(user_home / target)
    if exists:
        (user_home / target).mkdir(parents=True)
    flow, folder = await ran(live, "script = : rose task-run")
    found = link.readlink(), (await flow.states())["1/a"]
    assert found == ((folder, "succeeded") if gives_way else (user_home / target, "failed"))


async def test_rose_is_kept_out_of_a_run_of_cylc(user_home, live):
    theirs = user_home / "cylc-run/site/daily"
    theirs.mkdir(parents=True)
    flow, _ = await ran(live, "script = echo rose task-run")
    assert "~/cylc-run/site/daily, which is taken" in await flow.printed("1/a")
    assert (await flow.states(), list(theirs.iterdir())) == ({"1/a": "failed"}, [])


async def test_a_run_links_to_only_so_many_earlier_ones(user_home, live, monkeypatch):
    monkeypatch.setattr(cylc_run, "EARLIER_RUNS", 2)
    flow, _ = await ran(live, "script = true", "up")
    for _ in range(3):
        await flow.play(fresh=True)
        await flow.outcome()
    links = {each.name for each in (user_home / "cylc-run/up").glob("run*")}
    assert links == {"run2", "run3", "run4", "runN"}


async def test_a_run_that_retention_deletes_leaves_no_link(user_home, live):
    flow, _ = await ran(live, "script = true", "up")
    await flow.play(fresh=True)
    await flow.outcome()
    await live.hub.store.write(lambda tx: history.prune(live.hub, tx, tx.now + 1))
    place = user_home / "cylc-run/up"
    await eventually(lambda: not (place / "run1").is_symlink())
    assert sorted(each.name for each in place.glob("run*")) == ["run2", "runN"]
