import os

import pytest

from tests.support.waiting import until
from tests.support.watching import is_gone
from tockwork import NoHub
from tockwork.testing import throwaway_hub


def test_it_runs_declared_jobs_and_leaves_nothing_behind(whole_system, monkeypatch):
    monkeypatch.setenv("TOCKWORK_DATABASE", "postgresql://127.0.0.1:1/production")
    settings = 'job_types.variable.python = "os:getenv"'
    with throwaway_hub(settings, env={"COLOUR": "red"}) as hub:
        job = hub.job.submit(command="variable", args={"key": "COLOUR"})
        assert hub.job.wait(id=job["id"])["result"] == "red"
        job = hub.job.submit(command="shell", args={"script": "echo $$; sleep 300"})
        pid = int(until(lambda: hub.job.log(id=job["id"])["text"]))
    assert is_gone(pid)
    assert not hub.location.folder.exists()
    assert "COLOUR" not in os.environ


def test_a_mistake_in_its_settings_is_named(whole_system):
    with pytest.raises(NoHub, match="slotz"), throwaway_hub("node.slotz = 1"):
        pass
