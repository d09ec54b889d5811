"""The verbs of `tockwork workflow` on a Hub that runs."""

import os
import pty
import subprocess

import pytest

from tests.support.flows import states, write_flow
from tests.support.processes import TOCKWORK
from tests.support.waiting import until


@pytest.fixture
def verb(served):
    return lambda *args, **options: served.cli("workflow", *args, **options).stdout


def test_a_stalled_workflow_is_explained_and_mended(served, verb, tmp_path):
    folder = write_flow(tmp_path / "flow", "a => b => c", {"a": "echo one; echo two; false"})
    assert verb("put", folder, "--name", "site/mend") == "site/mend: new\n"
    verb("play", "site/mend")
    assert "stalled" in verb("wait", "site/mend", status=1)
    assert "1/a" in verb("why", "site/mend")
    assert verb("tasks", "site/mend", "--active").splitlines()[1].split()[:2] == ["1/a", "failed"]
    assert verb("log", "site/mend", "1/a", "--tail=1") == "two\n"
    verb("log", "site/mend", "1/c", status=2)
    assert verb("set", "site/mend", "1/a", "--out", "succeeded") == "1/a\n"
    assert "completed" in verb("watch", "site/mend")
    assert "stall" in verb("events", "site/mend")
    assert "3 succeeded" in verb("get", "site/mend")
    assert verb("delete", "site/mend") == "Deleted site/mend.\n"
    assert "site/mend" not in verb("list")


def test_a_paused_workflow_is_steered_and_not_replaced_by_a_run(served, verb, tmp_path):
    folder = write_flow(tmp_path / "steered", "a & b & c")
    verb("put", folder)
    verb("play", "steered", "--paused")
    verb("run", write_flow(tmp_path / "other", "x"), "--name", "steered", status=2)
    assert not served.client.workflow.get(name="steered")["reload_pending"]
    verb("hold", "steered", "1/b")
    verb("remove", "steered", "1/c")
    verb("trigger", "steered", "1/a")
    wanted = {"1/a": "succeeded", "1/b": "waiting", "1/c": "removed"}
    until(lambda: states(served.client.items("workflow.tasks", name="steered")) == wanted)
    assert verb("release", "steered", "--all") == "1/b\n"
    assert "stopped" in verb("stop", "steered", "--mode", "kill")


def test_watch_draws_the_tasks_on_a_terminal(served, verb, tmp_path, gate):
    verb("put", write_flow(tmp_path / "watched", "slow", {"slow": gate.wait}))
    verb("play", "watched")
    ours, theirs = pty.openpty()
    argv = [TOCKWORK, "workflow", "watch", "watched", "--home", served.home]
    with (
        subprocess.Popen(argv, stdout=theirs, stderr=theirs, env={"TERM": "xterm"}) as watch,
        os.fdopen(ours, "rb", buffering=0) as screen,
    ):
        os.close(theirs)
        until(lambda: b"1/slow" in screen.read(65536))
        gate.open()
        until(lambda: b"watched: completed" in screen.read(65536))
        assert watch.wait() == 0


def test_a_folder_whose_name_will_not_do_needs_another(served, tmp_path):
    folder = write_flow(tmp_path / "flow (copy)", "a")
    assert "--name" in served.cli("workflow", "put", folder, status=2).stderr
