"""tockwork service, under a stand-in for systemd and launchd."""

import plistlib
import sys
from contextlib import suppress

import psutil
import pytest

from tests.support import service_manager
from tests.support.waiting import PATIENCE, eventually, until
from tockwork import Client
from tockwork.location import advertised, usual_folder
from tockwork_cli.background import Starter
from tockwork_cli.service import UserService


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    with service_manager.user_in(tmp_path / "user", monkeypatch) as home:
        yield home


def put(hub, name):
    return hub.clockwork.put(name=name, rule="@yearly", command="noop")["warnings"]


async def test_it_takes_over_from_a_chats_hub_with_its_jobs(cli, gate, user, tmp_path):
    cli.home = folder = tmp_path / '50% "odd" $HOME'
    assert cli.json("service", "status", status=1)["installed"] is False
    await Starter(folder, 0).ensure()
    of_chat = psutil.Process(advertised(folder)["pid"])
    try:
        with Client(home=folder) as hub:
            job = hub.job.submit(command="shell", args={"script": f"echo begun; {gate.wait}"})
            await eventually(lambda: hub.job.log(id=job["id"])["text"])
            first, second = (put(hub, name) for name in "AB")
            assert ("tockwork service install" in first[0], second) == (True, [])
            cli("service", "install", "--port", 0)
            assert put(hub, "C") == []
            assert advertised(folder)["pid"] == service_manager.running(user).pid != of_chat.pid
            assert cli.json("service", "status")["url"] == advertised(folder)["url"]
            assert not Starter(folder, 0).begin()
            gate.open()
            job = hub.job.wait(id=job["id"], timeout=PATIENCE)
            assert (job["state"], job["attempt"]) == ("succeeded", 1)
    finally:
        with suppress(psutil.NoSuchProcess):
            of_chat.kill()
    cli("service", "remove")
    assert (advertised(folder), list(user.glob(".config/systemd/user/*"))) == (None, [])


async def test_what_is_sure_to_fail_installs_nothing(cli, start_hub, user):
    live = await start_hub()
    assert "'tockwork serve' runs" in cli("service", "install", status=2).stderr
    await live.stop()
    live.configure("node.slotz = 1")
    assert "slotz" in cli("service", "install", status=2).stderr
    live.configure("")
    (user / "bin/systemctl").write_text("#!/bin/sh\necho Failed to connect to bus >&2; exit 1")
    assert "No systemd runs" in cli("service", "install", status=1).stderr
    assert not (user / ".config").exists()


def test_a_hub_that_does_not_start_is_reported(cli):
    env = {"TOCKWORK_DATABASE": "postgresql://127.0.0.1:1/none"}
    assert "journalctl" in cli("service", "install", "--port", 0, env=env, status=1).stderr
    assert cli.json("service", "status", status=1)["installed"] is True


def test_on_macos_it_is_a_launchd_agent(user, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        service = UserService.of(usual_folder())
    service.install(["/bin/sleep", "60"], {"COLOUR": "<red> & blue"})
    assert service.file == user / "Library/LaunchAgents/tockwork.plist"
    assert plistlib.loads(service.file.read_bytes())["KeepAlive"] == {"SuccessfulExit": False}
    assert psutil.Process(until(service.pid)).environ()["COLOUR"] == "<red> & blue"
    service.remove()
    assert (service.pid(), service.is_installed) == (None, False)
