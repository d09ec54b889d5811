"""The Hub's user is a system user, whose home does not exist."""

import pytest

from tests.support.workflows import Workflow

SETTINGS = 'job_types.where.python = "os:getcwd"'


@pytest.fixture
async def live(start_hub, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "nonexistent"))
    return await start_hub(settings=SETTINGS)


async def test_jobs_run_in_a_folder_of_the_hubs(live):
    script = await live.run("shell", {"script": "pwd"})
    assert await live.log_of(script["id"]) == f"{live.home}/work\n"
    assert (await live.run("where"))["result"] == f"{live.home}/work"


async def test_a_folder_that_was_named_must_still_exist(live):
    job = await live.run("shell", {"script": "pwd", "cwd": "reports"})
    assert job["error"] == "Its working folder, reports, does not exist."


async def test_a_workflow_runs(live):
    flow = await Workflow(live).start("a", "[[a]]; script = true")
    assert await flow.outcome() == "completed"
