"""With no notifier set, notices show on the desktop."""

import json
import sys

import pytest

from tests.support.desktop import Desktop
from tests.support.receivers import notifiers
from tests.support.waiting import eventually
from tockwork_server import settings
from tockwork_server.notices import desktop as system

TRICKY = "-x <b>5 & 6</b> \"é\" 'ü' \\n 🍵\nsecond line"


@pytest.fixture
def desktop(whole_system, monkeypatch):
    with Desktop() as desktop:
        for name, value in desktop.env.items():
            monkeypatch.setenv(name, value)
        yield desktop


async def test_a_reminder_and_a_failure_are_shown_as_text(desktop, start_hub, monkeypatch):
    desktop.start_daemon()
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS")  # as under a service, which has no locale either
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(desktop.folder))
    monkeypatch.setenv("LC_ALL", "C")
    live = await start_hub()
    job = await live.run("notify", {"message": TRICKY})
    [delivery] = job["result"]["deliveries"]
    assert (delivery["notifier"], delivery["state"]) == ("desktop", "sent")
    escaped = TRICKY.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert desktop.shown() == [("tockwork: " + " ".join(TRICKY.split()), escaped)]

    args = {"script": "exit 1"}
    await live.call("clockwork.put", name="Backup", rule="@yearly", command="shell", args=args)
    await live.call("clockwork.fire", name="Backup")
    [(title, _)] = await eventually(lambda: desktop.shown()[1:])
    assert "Backup" in title


async def test_a_reminder_waits_for_a_desktop_that_is_still_starting(desktop, start_hub):
    live = await start_hub()
    job = await live.run("notify", {"message": "Tea"})
    assert [each["error"] for each in job["result"]["deliveries"]] == ["No desktop answered."]
    desktop.start_daemon()
    assert await eventually(desktop.shown) == [("tockwork: Tea", "Tea")]


def test_it_is_used_only_where_no_notifier_is_set_and_it_is_not_off(desktop, monkeypatch, tmp_path):
    def names(toml=""):
        return list(settings.parse(toml)["notifiers"])

    assert names() == ["desktop"]
    assert names(notifiers(hook="json://127.0.0.1:1")) == ["hook"]
    assert names(notifiers(hook="json://127.0.0.1:1", screen="desktop://")) == ["hook", "screen"]
    monkeypatch.setenv("TOCKWORK_DESKTOP", "off")
    assert names() == []
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    for name in desktop.env:
        monkeypatch.delenv(name)
    assert names() == []


def test_on_macos_the_text_is_an_argument_and_never_part_of_the_script(monkeypatch, tmp_path):
    stand_in = tmp_path / "osascript"
    record = f"import json, sys; json.dump(sys.argv[1:], open({str(tmp_path / 'got')!r}, 'w'))"
    stand_in.write_text(f"#!{sys.executable}\n{record}\n")
    stand_in.chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        patch.delenv("TOCKWORK_DESKTOP")
        patch.setattr(sys, "platform", "darwin")
        assert system.show("tockwork: Tea", TRICKY)
    option, script, *texts = json.loads((tmp_path / "got").read_text())
    assert (option, texts) == ("-e", ["--", "tockwork: Tea", TRICKY])
    assert "Tea" not in script
