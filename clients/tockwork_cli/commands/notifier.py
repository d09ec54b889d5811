"""tockwork notifier"""

import sys
from typing import TYPE_CHECKING

import click

from tockwork.errors import Invalid, Unavailable
from tockwork.location import advertised
from tockwork_cli.connecting import connect, local_folder, print_page
from tockwork_cli.options import json_option
from tockwork_cli.output import say, tell
from tockwork_cli.status import FAILED

if TYPE_CHECKING:
    from tockwork_tasks.inbox.notifier_settings import NotifierSettings


@click.group("notifier")
def command() -> None:
    """Where notices and reminders are sent: mail, Slack, ntfy, the desktop and more."""


@command.command(context_settings={"allow_extra_args": True})
@click.argument("name")
def add(name: str) -> None:
    """Add a notifier to tockwork.toml, and send it a test.

    This asks for its Apprise URL, or reads it from standard input, so that no password lands in your
    shell's history. The name `desktop` needs no URL.
    """
    from tockwork_server.notices import desktop

    if "://" in name or click.get_current_context().args:
        raise Invalid("Give only a name, as in 'tockwork notifier add phone'. It asks for the URL.")
    settings = _settings()
    settings.require_free(name)
    before = settings.urls()
    url = desktop.URL if name == "desktop" else _ask_for_url()
    settings.add(name, url)
    tell(f"Added {name} to {settings.path}.")
    if before.keys() - settings.urls().keys():
        say("It takes the desktop's place. To have both, run 'tockwork notifier add desktop'.")
    _send_tests({name: url})


@command.command("list")
@json_option
def list_notifiers() -> None:
    """List the notifiers, without their URLs, and whether the running Hub uses each."""
    urls, used = _settings().urls(), _used_by_the_hub()
    items = [
        {
            "name": name,
            "service": urls[name].partition(":")[0] if name in urls else None,
            "in_use": None if used is None else name in used,
        }
        for name in sorted({*urls, *(used or ())})
    ]
    columns = {"name": "name", "service": "service", "in use": "in_use"}
    print_page({"items": items, "next": None}, columns, empty=_NONE)


@command.command()
@click.argument("name", required=False)
def test(name: str | None) -> None:
    """Send a test to one notifier, or to all."""
    settings = _settings()
    urls = {name: settings.url_of(name)} if name else settings.urls()
    if not urls:
        raise Invalid(_NONE)
    _send_tests(urls)


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a notifier from tockwork.toml."""
    settings = _settings()
    settings.remove(name)
    tell(f"Removed {name} from {settings.path}.")


_NONE = "There is no notifier and no desktop. Add one with 'tockwork notifier add NAME'."


def _settings() -> "NotifierSettings":
    from tockwork_tasks.inbox.notifier_settings import NotifierSettings

    return NotifierSettings(local_folder())


def _used_by_the_hub() -> set[str] | None:
    """It has those of its other nodes too, and a desktop that may not be this terminal's."""
    if advertised(local_folder()) is None:
        return None
    try:
        return {each["name"] for each in connect().items("notifier.list")}
    except Unavailable:
        return None


def _ask_for_url() -> str:
    if not sys.stdin.isatty():
        return sys.stdin.buffer.read().decode("utf-8-sig", "replace").strip()
    say("Paste an Apprise URL, such as ntfys://ntfy.sh/TOPIC or mailtos://USER:PASSWORD@HOST.")
    return str(click.prompt("URL (not shown)", hide_input=True, err=True)).strip()


def _send_tests(urls: dict[str, str]) -> None:
    from tockwork_server.notices import notifiers

    has_failed = False
    for name, url in urls.items():
        if failure := notifiers.send_test(name, url):
            say(f"The test to {name} failed. {failure.message}")
            has_failed = True
        else:
            tell(f"Sent a test to {name}.")
    if has_failed:
        raise SystemExit(FAILED)
