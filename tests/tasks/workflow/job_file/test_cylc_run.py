"""Jobs that look for run folders in ~/cylc-run."""

import pytest

from tests.support.workflows import Workflow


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


async def test_other_jobs_leave_the_home_folder_alone(user_home, live):
    await ran(live, "script = echo rose")
    assert not (user_home / "cylc-run").exists()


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
