"""Deleting the folders of old cycles: on request, and by retention."""

import pytest

from tests.support.waiting import eventually
from tests.support.workflows import Workflow, cycles
from tockwork_server.errors import Conflict
from tockwork_tasks.workflow import history


async def stuck_at(live, point, script="true"):
    """Gives the workflow and its run folder."""
    runtime = f"[[a]]; script = {script} && (( CYLC_TASK_CYCLE_POINT < {point} ))"
    flow = await Workflow(live).start({"P1": "a[-P1] => a"}, runtime, cycles())
    assert await flow.outcome() == "stalled"
    return flow, live.hub.home.root / (await flow.get())["folder"]


def names(folder):
    return sorted(each.name for each in folder.iterdir())


async def test_clean_deletes_only_when_told_and_only_the_folders_of_old_cycles(live, tmp_path):
    flow, folder = await stuck_at(live, 4, "echo 12345 > $CYLC_TASK_SHARE_CYCLE_DIR/data")
    (folder / "work/01").mkdir()
    (folder / "work/notes").mkdir()
    (kept := tmp_path / "kept").mkdir()
    (kept / "precious").touch()
    (folder / "work/0").symlink_to(kept)
    shown = await flow.clean(before="-P1")
    assert (shown["before"], shown["changed"]) == ("3", False)
    assert shown["cycles"][0] == {"point": "0", "folders": ["work/0"], "files": 0, "bytes": 0}
    assert shown["cycles"][1]["folders"] == ["work/1", "share/cycle/1", "log/job/1"]
    assert names(folder / "share/cycle") == ["1", "2", "3", "4"]
    assert (await flow.clean(before="3", dry_run=False))["cycles"] == shown["cycles"]
    assert names(folder / "share/cycle") == names(folder / "log/job") == ["3", "4"]
    assert names(folder / "work") == ["01", "3", "4", "notes"]
    assert (kept / "precious").exists()


async def test_an_unfinished_cycle_is_not_cleaned(live):
    flow, folder = await stuck_at(live, 2)
    with pytest.raises(Conflict, match="cycle 2 is not finished"):
        await flow.clean(before="3", dry_run=False)
    assert names(folder / "log/job") == ["1", "2"]


async def test_retention_removes_the_empty_folders_of_the_cycles_that_it_forgets(live):
    flow, folder = await stuck_at(live, 6)
    (folder / "share/cycle/2/result").touch()
    await live.hub.store.write(lambda tx: history.prune(live.hub, tx, tx.now + 1))

    async def is_tidy():
        left = [names(folder / place) for place in ("work", "share/cycle", "log/job")]
        return left == [["4", "5", "6"], ["2", "4", "5", "6"], ["4", "5", "6"]]

    await eventually(is_tidy)
    assert (await flow.state(point="2", task="a"))["items"][0]["state"] == "succeeded"
    with pytest.raises(Conflict, match="before 4 has been deleted"):
        await flow.trigger("2/a", downstream=True)
    await flow.trigger("2/a", "3/a")
    await flow.reaches("3/a", "succeeded")


async def test_retention_removes_the_empty_folders_of_a_run_that_has_ended(live):
    flow, folder = await stuck_at(live, 3)
    (folder / "work/2/result").touch()
    await flow.stop()
    await live.hub.store.write(lambda tx: history.prune(live.hub, tx, tx.now + 1))

    async def is_tidy():
        return (names(folder / "work"), names(folder / "share/cycle")) == (["2"], [])

    await eventually(is_tidy)
    assert len(await flow.states()) == 3
