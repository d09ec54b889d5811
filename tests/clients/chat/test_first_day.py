"""The README's story with real processes, from an empty base folder and with no file edited."""

import asyncio
import os
import subprocess
from contextlib import suppress
from datetime import datetime

import psutil
import pytest

from tests.support import service_manager
from tests.support.chats import over_stdio
from tests.support.desktop import Desktop
from tests.support.waiting import eventually
from tests.support.websites import website
from tockwork.location import advertised

TIDY = "cd ~/Downloads && mkdir -p old && mv -- *.zip old"


@pytest.fixture
def desktop(monkeypatch):
    with Desktop() as desktop:
        desktop.start_daemon()
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", desktop.env["DBUS_SESSION_BUS_ADDRESS"])
        yield desktop


@pytest.fixture
def user(tmp_path, monkeypatch, cli, desktop):
    with service_manager.user_in(tmp_path / "user", monkeypatch) as home:
        yield home
    with suppress(psutil.NoSuchProcess):
        if left := advertised(cli.home):  # the chat's, if the service never took over
            psutil.Process(left["pid"]).kill()


async def test_three_requests_go_on_after_a_restart(cli, user, desktop):
    async def owner(*words):
        return (await asyncio.to_thread(cli, *words, env=desktop.env)).stdout

    async def shows(text):
        await eventually(lambda: any(text in body for _, body in desktop.shown()))

    async def next_times():
        items = (await chat.clockwork_list())["result"]["items"]
        return {each["name"]: each["next"] for each in items}

    (user / "Downloads").mkdir()
    (user / "Downloads/a.zip").touch()
    env = desktop.env | {name: os.environ[name] for name in ("HOME", "PATH")}
    async with website() as shop, over_stdio(cli.home, env=env) as chat:
        reminder = {"command": "notify", "args": {"message": "Stretch."}}
        stored = (await chat.clockwork_put(name="Stretch", rule="in a minute", **reminder))[
            "result"
        ]
        now, due = map(datetime.fromisoformat, (stored["now"], stored["next"]))
        assert 60 <= (due - now).total_seconds() <= 61
        assert "tockwork service install" in stored["warnings"][0]
        for name, rule, command, args, shown in [
            ("Shop", "every hour", "http", {"url": shop.url}, shop.url),
            ("Tidy", "every friday at 17:00", "shell", {"script": TIDY}, TIDY),
        ]:
            call = {"name": name, "rule": rule, "command": command, "args": args}
            refusal = (await chat.client.call_tool("clockwork_put", call)).structured_content
            id = (await chat.plan_propose(**refusal["error"]["actions"][0]["args"]))["result"]["id"]
            assert name not in await next_times()
            await shows(f"tockwork approve {id}")
            assert shown in await owner("approve", id, "--yes")

        before = await next_times()
        await owner("service", "install", "--port", 0)
        first = service_manager.running(user).pid
        await asyncio.to_thread(subprocess.run, ["systemctl", "--user", "restart"], check=True)
        second = service_manager.running(user).pid
        await eventually(lambda: (advertised(cli.home) or {}).get("pid") == second != first)
        assert await next_times() == before
        assert list(before) == ["Shop", "Stretch", "Tidy"]

        shop.status = 503
        for name in before:  # rather than wait for Friday
            await chat.clockwork_put(name=name, rule="in 1 second")
        await shows("Stretch.")
        await shows(f"{shop.host} answered 503 Service Unavailable.")
        await eventually((user / "Downloads/old/a.zip").exists)
        shop.status = 200
        await chat.clockwork_fire(name="Shop")
        await shows("works again")
        assert advertised(cli.home)["pid"] == second
