"""`tockwork mcp`, and the Hub that it starts."""

import asyncio
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tests.support.chats import REVISIONS, over_stdio
from tests.support.waiting import PATIENCE, eventually
from tockwork.async_client import AsyncClient
from tockwork.location import advertised
from tockwork_cli.background import Starter

pytestmark = pytest.mark.system

SCRIPT = {"command": "shell", "args": '{"script": "true"}'}


def background_hubs(home):
    """Those that a test has caused: no other runs in its folder."""
    return [
        each
        for each in psutil.process_iter(["cwd", "cmdline"])
        if each.info["cwd"] == str(home)
        and "tockwork_cli.background" in (each.info["cmdline"] or ())
    ]


@pytest.fixture
def home(tmp_path):
    yield tmp_path / "home"
    for hub in background_hubs(tmp_path / "home"):
        with suppress(psutil.NoSuchProcess):
            hub.kill()


async def test_two_chats_start_one_hub_which_outlives_them(home):
    async def chat_in(mode, port):
        async with over_stdio(home, mode=mode, port=port) as chat:
            assert chat.client.protocol_version == REVISIONS[mode]
            assert "clockwork_put" in [tool.name for tool in (await chat.client.list_tools()).tools]
            answer = await chat.clockwork_put(name=mode, rule="@daily", command="noop")
            assert "--role" not in await chat.refused("job_submit", **SCRIPT)
            return " ".join(answer["notes"])

    with socket.create_server(("127.0.0.1", 0)) as taken:
        notes = await asyncio.gather(*(chat_in(mode, taken.getsockname()[1]) for mode in REVISIONS))
    assert sorted("one was started in the background" in each for each in notes) == [False, True]
    [hub] = background_hubs(home)
    assert advertised(home)["pid"] == hub.pid
    assert (home / "hub.log").read_text().count("Listening on") == 1
    hub.send_signal(signal.SIGTERM)
    await eventually(lambda: "Stopped." in (home / "hub.log").read_text())


async def test_a_hub_that_cannot_start_says_why_and_one_that_died_starts_again(home):
    home.mkdir()
    (home / "tockwork.toml").write_text("[node]\nslot = 1")
    async with over_stdio(home, "--role", "admin") as chat:
        assert "Did you mean 'slots'" in await chat.refused("task_describe")
        (home / "tockwork.toml").unlink()
        id = (await chat.job_submit(**SCRIPT))["result"]["id"]
        async with AsyncClient(home=home) as owner:
            [change] = (await owner.call("audit.list", caller="admin", task="job.submit"))["items"]
        assert change["caller"] == "admin (chat)"
        psutil.Process(advertised(home)["pid"]).kill()
        await eventually(lambda: not advertised(home))
        answer = await chat.job_wait(id=id)
        assert answer["result"]["state"] == "succeeded"
        assert "one was started" in answer["notes"][0]


async def test_a_running_hub_is_left_alone_and_a_temporary_one_is_followed(home, start_hub):
    starter = Starter(home, 0)
    lasting = await start_hub()
    assert await starter.ensure() is None
    assert background_hubs(home) == []
    await lasting.stop()

    temporary = await start_hub(temporary=True)
    assert "one was started" in await starter.ensure()
    assert await starter.ensure() is None
    await temporary.stop()
    assert not (await eventually(lambda: advertised(home)))["transient"]


def test_a_hub_does_not_load_the_sdk_before_a_chat_comes():
    code = "import sys, tockwork_cli.hosting; sys.exit('mcp' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=PATIENCE)


@pytest.mark.parametrize("has_folder_there", [False, True])
async def test_a_chat_without_xdg_data_home_finds_the_shells_hub(cli, tmp_path, has_folder_there):
    if has_folder_there:
        (tmp_path / "data/tockwork").mkdir(parents=True)
    shell = {"HOME": tmp_path, "XDG_DATA_HOME": tmp_path / "data", "TOCKWORK_HOME": ""}
    cli.start("serve", "--port", 0, env=shell).printed("Listening on")
    async with over_stdio(None, env={"HOME": str(tmp_path)}) as chat:
        await chat.clockwork_put(name="Tea", rule="@daily", command="noop")
    assert cli.json("schedule", "get", "Tea", env=shell)["name"] == "Tea"
    assert (tmp_path / "data/tockwork/token").exists() == has_folder_there


def test_a_command_links_the_usual_folder_or_warns_of_a_second_hub(cli, tmp_path):
    usual, under_xdg = tmp_path / ".local/share/tockwork", tmp_path / "data/tockwork"
    for folder in (usual, under_xdg):
        folder.mkdir(parents=True)
    shell = {"HOME": tmp_path, "XDG_DATA_HOME": tmp_path / "data", "TOCKWORK_HOME": ""}
    assert f"chat assistants use {usual}" in cli("schedule", "list", env=shell, status=1).stderr
    usual.rmdir()
    assert "Warning" not in cli("schedule", "list", env=shell, status=1).stderr
    assert usual.resolve() == under_xdg.resolve()
