"""tockwork notifier"""

import asyncio
import tomllib

import pytest

from tests.support.receivers import PASSWORD, webhook
from tests.support.waiting import eventually
from tockwork_tasks.inbox.notifier_settings import NotifierSettings

URL = "json://127.0.0.1:1"
COMMENTED = f"""# My Hub
[notifiers.old]
url = "{URL}"

# Two cores only.
[node]
slots = 2  # enough
"""


async def test_add_keeps_the_comments_sends_a_test_and_reaches_the_running_hub(start_hub, cli):
    live = await start_hub(settings=COMMENTED)
    path = live.home / "tockwork.toml"
    async with webhook() as hook:
        added = await asyncio.to_thread(cli, "notifier", "add", "phone", input=f"{hook.url}\r\n")
        assert [each["title"] for each in hook.got] == ["tockwork: test"]
    assert path.read_text() == f'{COMMENTED}\n[notifiers.phone]\nurl = "{hook.url}"\n'
    assert path.stat().st_mode & 0o777 == 0o600

    async def is_taken_up():
        return {"name": "phone"} in (await live.call("notifier.list"))["items"]

    await eventually(is_taken_up)
    listed = await asyncio.to_thread(cli, "notifier", "list")
    failed = cli("notifier", "test", "phone", status=1)
    assert listed.stdout.split()[4:] == ["old", "json", "yes", "phone", "json", "yes"]
    assert "refused the connection" in failed.stderr
    assert PASSWORD not in "".join(each.stdout + each.stderr for each in (added, listed, failed))
    cli("notifier", "remove", "old")
    assert path.read_text().startswith("# My Hub\n# Two cores only.\n[node]\nslots = 2  # enough\n")


async def test_the_list_shows_where_the_hub_differs_from_this_terminal(start_hub, cli, tmp_path):
    def uses():
        items = cli.json("notifier", "list", env=in_a_session)["items"]
        return [(each["name"], each["in_use"]) for each in items]

    in_a_session = {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={tmp_path}/bus", "TOCKWORK_DESKTOP": ""}
    assert await asyncio.to_thread(uses) == [("desktop", None)]
    await start_hub()
    assert await asyncio.to_thread(uses) == [("desktop", False)]


@pytest.mark.parametrize(
    ("words", "url", "cause"),
    [
        (["add", "phone"], f"nonesuch://{PASSWORD}", "not a URL that Apprise can use"),
        (["add", "phone", f"json://me:{PASSWORD}@127.0.0.1"], "", "It asks for the URL"),
        (["add", "old"], URL, "already"),
        (["remove", "olt"], "", "Did you mean 'old'?"),
    ],
)
def test_a_mistake_changes_nothing_and_shows_no_url(cli, words, url, cause):
    cli.home.mkdir()
    (cli.home / "tockwork.toml").write_text(COMMENTED)
    refused = cli("notifier", *words, input=url, status=2).stderr
    assert cause in refused
    assert PASSWORD not in refused
    assert (cli.home / "tockwork.toml").read_text() == COMMENTED


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + COMMENTED.replace("\n", "\r\n"),
        f'notifiers.old.url = "{URL}"  # enough',
        f'notifiers = {{ old = {{ url = "{URL}" }} }}  # enough',
        f'[notifiers]  # enough\nold = {{ url = "{URL}" }}',
    ],
)
def test_any_spelling_of_the_file_can_be_edited_also_through_a_link(tmp_path, text):
    real = tmp_path / "dotfile"
    real.write_bytes(text.encode())
    (tmp_path / "tockwork.toml").symlink_to(real)
    settings = NotifierSettings(tmp_path)
    settings.add("on.call", URL)
    assert "# enough" in real.read_text()
    settings.remove("old")
    assert tomllib.loads(real.read_text())["notifiers"] == {"on.call": {"url": URL}}
