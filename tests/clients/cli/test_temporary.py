import os
import threading
from contextlib import contextmanager

import click
import pytest

from tests.support.waiting import until
from tockwork import NoHub
from tockwork.location import advertised
from tockwork_cli import temporary
from tockwork_server.errors import Invalid
from tockwork_server.home import Home


@contextmanager
def command_on(home, monkeypatch):
    monkeypatch.setenv("TOCKWORK_HOME", str(home))
    with click.Context(click.Command("run")), temporary.some_hub() as hub:
        yield hub


def test_a_running_hub_is_used_and_left_running(served, monkeypatch):
    with command_on(served.home, monkeypatch) as hub:
        id = hub.job.submit(command="noop")["id"]
    assert served.client.job.wait(id=id)["state"] == "succeeded"


def test_where_none_runs_one_does_for_the_length_of_the_command(tmp_path, monkeypatch):
    home = tmp_path / "home"
    with command_on(home, monkeypatch) as hub:
        job = hub.job.submit(command="shell", args={"script": "true"})
        assert hub.job.wait(id=job["id"])["state"] == "succeeded"
        assert advertised(home)["transient"]
    assert advertised(home) is None
    Home(home).try_lock().close()


def test_a_command_waits_for_another_ones_hub_and_says_so(tmp_path, monkeypatch):
    home = Home(tmp_path)
    held = [home.advertise({"url": "", "transient": True, "pid": 0}), home.try_lock()]
    said = []
    monkeypatch.setattr(temporary, "say", said.append)

    def end_the_other():
        until(lambda: said)
        for file in held:
            file.close()

    threading.Thread(target=end_the_other).start()
    with command_on(tmp_path, monkeypatch):
        assert advertised(tmp_path)["pid"] == os.getpid()
    assert said == [f"Another command is using the base folder {tmp_path}. Waiting for it to end."]


def test_a_job_joins_the_temporary_hub_that_waits_for_it(tmp_path, monkeypatch):
    home = Home(tmp_path)
    monkeypatch.setenv("TOCKWORK_JOB_ID", "1")
    with (
        home.try_lock(),
        home.advertise({"url": "", "transient": True, "pid": 0}),
        command_on(tmp_path, monkeypatch),
    ):
        assert advertised(tmp_path)["pid"] == 0


def test_none_is_started_when_the_environment_names_a_hub(tmp_path, monkeypatch):
    monkeypatch.setenv("TOCKWORK_TOKEN", "a-jobs-own")
    with command_on(tmp_path / "home", monkeypatch) as hub, pytest.raises(NoHub):
        hub.job.list()
    assert not (tmp_path / "home").exists()


def test_a_hub_that_cannot_start_says_why(tmp_path, monkeypatch):
    (tmp_path / "tockwork.toml").write_text("[node]\nslotz = 1")
    with pytest.raises(Invalid, match="slotz"), command_on(tmp_path, monkeypatch):
        pass
