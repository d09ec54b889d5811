"""The database still has room in its files, but no new file can be made."""

import errno
import subprocess
import sys
from unittest.mock import Mock

import pytest

from tests.support.waiting import eventually
from tockwork_server.errors import Unavailable
from tockwork_tasks.workflow.job_file.folders import usual_folders
from tockwork_tasks.workflow.shim.install import install


@pytest.fixture
def fill(monkeypatch):
    def no_room_for(function):
        monkeypatch.setattr(function, full := Mock(side_effect=OSError(errno.ENOSPC, "No space")))
        return full

    return no_room_for


async def test_a_hub_that_cannot_start_says_why(start_hub, live, fill):
    fill("tockwork_server.home.publish")
    with pytest.raises(Unavailable, match="disk is full"):
        await start_hub()  # as a standby
    await live.stop()
    with pytest.raises(Unavailable, match="disk is full"):
        await start_hub()


async def test_a_standby_that_takes_over_waits_for_room(start_hub, live, fill, monkeypatch):
    standby = await start_hub()
    full = fill("tockwork_server.home.publish")
    await live.stop()
    await eventually(lambda: full.called)
    monkeypatch.undo()
    assert (await eventually(standby.hub.home.advertised))["url"] == standby.url
    assert (await standby.run("noop"))["state"] == "succeeded"


async def test_stopping_makes_no_file(live):
    before = set(live.home.iterdir())
    await live.stop()
    assert set(live.home.iterdir()) <= before


async def test_a_play_without_room_for_its_run_folder_can_be_repeated(live, fill, monkeypatch):
    monkeypatch.setattr("tockwork_tasks.workflow.hosts.placing._root", lambda *_: str(live.home))
    definition = {"graph": "a", "tasks": {"a": {"command": "noop"}}}
    await live.call("workflow.put", name="w", definition=definition)
    full = fill("tempfile.NamedTemporaryFile")
    with pytest.raises(Unavailable, match="disk is full"):
        await live.call("workflow.play", name="w")
    assert full.called
    monkeypatch.undo()
    await live.call("workflow.play", name="w")
    assert (await live.call("workflow.wait", name="w"))["state"] == "completed"


def test_a_task_without_its_work_folder_does_not_begin(tmp_path, fill):
    fill("pathlib.Path.mkdir")
    with pytest.raises(OSError, match="No space"), usual_folders(tmp_path, "1/a/01"):
        pass


def test_tries_to_write_the_shim_leave_no_drafts(tmp_path, fill):
    fill("pathlib.Path.replace")
    with pytest.raises(OSError, match="No space"):
        install(tmp_path / "bin")
    assert list((tmp_path / "bin").iterdir()) == []


def test_a_file_that_fits_only_in_part_does_not_replace_the_old_one(tmp_path):
    (settings := tmp_path / "tockwork.toml").write_text("old")
    code = f"""import pathlib, resource, tockwork_server.home
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
tockwork_server.home.publish(pathlib.Path({str(settings)!r}), "new" * 100).close()"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert "OSError" in done.stderr
    assert settings.read_text() == "old"
