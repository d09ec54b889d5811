"""notifier.add, test and remove, which act on the tockwork.toml of the node that is called."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress

from tockwork_server.errors import Forbidden, Invalid, NotFound, quoted
from tockwork_server.handlers import Call, Result, answers, writes
from tockwork_server.notices import desktop, notifiers
from tockwork_server.store.transaction import Tx
from tockwork_tasks.inbox.notifier_settings import NotifierSettings

WAIT_UNTIL_TAKEN = 5  # seconds; the Hub looks at the file each second

_editing = threading.Lock()

NotifierEdit = Callable[[NotifierSettings], str]  # gives the file's new text


def _vet(call: Call) -> None:
    if call.caller.in_chat:
        raise Forbidden(
            "Only a person manages notifiers, since a URL is a secret. Ask the owner to open "
            "Settings on the web page, or to run: tockwork notifier add NAME",
            code="needs_a_person",
        )
    if "://" in call.args["name"]:
        raise Invalid("A notifier's name must not be a URL.", field="name")


def _settings(call: Call) -> NotifierSettings:
    return NotifierSettings(call.hub.home.root)


def _require_own(call: Call) -> None:
    hub, name = call.hub, call.args["name"]
    if name in hub.shared.notifiers and name not in hub.settings["notifiers"]:
        raise NotFound(f"Another node has the notifier {quoted(name)}. Ask that one.", field="name")


async def _plan_to_add(call: Call) -> NotifierEdit:
    name = call.args["name"]
    url = call.args.get("url", desktop.URL if name == "desktop" else "").strip()
    return await _tried(call, lambda settings: settings.text_with(name, url))


async def _plan_to_remove(call: Call) -> NotifierEdit:
    _require_own(call)
    return await _tried(call, lambda settings: settings.text_without(call.args["name"]))


async def _tried(call: Call, edit: NotifierEdit) -> NotifierEdit:
    await asyncio.to_thread(edit, _settings(call))
    return edit


async def _edit_the_file(call: Call, result: Result) -> Result:
    """After the commit, so that a standby edits nothing and no edit lacks its audit row."""

    def save() -> set[str]:
        settings = _settings(call)
        with _editing:
            settings.write(call.prepared(settings))
            return set(settings.urls())

    name, names = call.args["name"], await asyncio.to_thread(save)
    with suppress(TimeoutError):
        async with asyncio.timeout(WAIT_UNTIL_TAKEN):
            while (name in call.hub.settings["notifiers"]) != (name in names):
                await asyncio.sleep(0.05)
    return result


@writes("notifier.add", vet=_vet, prepare=_plan_to_add, finish=_edit_the_file)
def add(tx: Tx, call: Call) -> Result:
    return {"name": call.args["name"]}


@writes("notifier.remove", vet=_vet, prepare=_plan_to_remove, finish=_edit_the_file)
def remove(tx: Tx, call: Call) -> Result:
    return {"name": call.args["name"]}


@answers("notifier.test")
async def send_a_test(call: Call) -> Result:
    _vet(call)
    _require_own(call)
    name = call.args["name"]
    failure = await asyncio.to_thread(
        lambda: notifiers.send_test(name, _settings(call).url_of(name))
    )
    return {"name": name, "error": failure.message if failure else None}
