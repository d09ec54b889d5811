"""The wrapper that is started ahead of its job."""

import os
import sys

import psutil
import pytest

from tests.support.waiting import eventually
from tests.support.watching import is_gone
from tockwork_server.runners import wrapper

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has spares")

GROUP = "cut -d ' ' -f 5 /proc/$$/stat"


def spare_of(live):
    return live.hub.spare_wrapper._waiting[0].child.pid


@pytest.fixture
async def warm(live, monkeypatch, tmp_path):
    """Runs a script in the folder for which a spare waits."""
    monkeypatch.setattr(wrapper, "SPARE_WAITS", 600)
    (tmp_path / "here").mkdir()

    async def run(script, **more):
        job = await live.run("shell", {"script": script, "cwd": str(tmp_path / "here"), **more})
        await eventually(lambda: live.hub.children.are_none)
        return job, await live.log_of(job["id"])

    await run("true")
    return run


async def test_a_spare_gives_a_job_what_a_new_wrapper_would(live, warm):
    script = f'{GROUP}; env | sort | grep -v JOB_ID; cat; echo "é\'\n\\$x" >/dev/stderr; exit 3'
    spare = spare_of(live)
    first, ahead = await warm(script)
    live.hub.spare_wrapper.dismiss()
    second, anew = await warm(script)
    assert (first["exit_code"], second["exit_code"]) == (3, 3)
    assert ahead.partition("\n") == (str(spare), "\n", anew.partition("\n")[2])
    assert ahead.endswith("é'\n$x\n")


async def test_a_spare_locks_the_status_file(live, warm):
    spare = spare_of(live)
    file = f"{live.hub.home.attempts}/$TOCKWORK_JOB_ID.*"
    _, log = await warm(f"flock -n {file} true || grep pid {file}")
    assert log == f"pid {spare}\n"


@pytest.mark.parametrize("more", [{"env": {"IFS": "x"}}, {"env": {"TOCKWORK_X": "x" * 5000}}])
async def test_what_a_spare_cannot_be_told_gets_a_new_wrapper(live, warm, more):
    spare = spare_of(live)
    job, log = await warm(GROUP, **more)
    assert job["state"] == "succeeded"
    assert int(log) != spare


async def test_a_folder_that_was_replaced_is_entered_anew(warm, tmp_path):
    (tmp_path / "here").rename(tmp_path / "old")
    (tmp_path / "here/new").mkdir(parents=True)
    assert (await warm("ls"))[1] == "new\n"


async def test_a_spare_that_was_killed_costs_no_job(live, warm):
    spare = spare_of(live)
    os.killpg(spare, 9)
    await eventually(lambda: psutil.Process(spare).status() == psutil.STATUS_ZOMBIE)
    job, log = await warm("echo once")
    assert (job["state"], job["attempt"], log) == ("succeeded", 1, "once\n")


async def test_a_spare_that_gets_no_job_ends_and_leaves_no_file(live, warm, monkeypatch):
    spare = spare_of(live)
    live.hub.spare_wrapper.dismiss()
    await eventually(lambda: is_gone(spare))
    await eventually(lambda: not list(live.hub.home.attempts.iterdir()))
