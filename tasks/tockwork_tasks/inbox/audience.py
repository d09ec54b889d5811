"""Whether a message reaches a person, and what to say if it does not."""

import asyncio
from collections.abc import Iterable

from tockwork_server.advice import Why, warning
from tockwork_server.jobs.model import Job, Spec
from tockwork_server.notices import desktop
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader
from tockwork_tasks.inbox import queries

LONGEST_PAUSE = 300  # seconds between two looks for the desktop
HOW_TO_BE_TOLD = "To be told by mail, Slack, ntfy or the like, run: tockwork notifier add NAME"


class DesktopWatch:
    """A user may have a session and no desktop: over ssh, or for a moment at login."""

    def __init__(self, hub: Parts) -> None:
        self._settings = hub.settings
        self._answers = True

    @property
    def absent(self) -> list[str]:
        """The notifiers that are a desktop which does not answer."""
        return [] if self._answers else self._names()

    async def run(self) -> None:
        pause = 1
        while True:
            self._answers = not self._names() or await asyncio.to_thread(desktop.answers)
            pause = LONGEST_PAUSE if self._answers else min(2 * pause, LONGEST_PAUSE)
            await asyncio.sleep(pause)

    def _names(self) -> list[str]:
        notifiers = self._settings["notifiers"]
        return [name for name in notifiers if notifiers[name]["url"].strip() == desktop.URL]


def reachable(hub: Parts) -> list[str]:
    """The names of the notifiers, less a desktop that is not there."""
    absent = hub.service(DesktopWatch).absent
    return [name for name in hub.shared.notifiers if name not in absent]


def warnings(hub: Parts, specs: Iterable[Spec]) -> list[str]:
    if not any(_is_reminder(each["command"], each.get("args", {})) for each in specs):
        return []
    message = (
        "Nobody will be told: no notifier is set and the Hub has no desktop, so the message goes "
        f"only to the inbox. {HOW_TO_BE_TOLD}"
    )
    return [] if reachable(hub) else [warning("nobody_told", message)]


def why_untold(db: Reader, job: Job) -> Why | None:
    """Why the message of a `notify` job that succeeded has reached nobody, if that is so."""
    if job.state != "succeeded" or not _is_reminder(job.command, job.args):
        return None
    if not job.result["deliveries"]:
        reason = (
            "Nobody was told: there was no notifier and no desktop. The message is in the inbox."
        )
        return Why("nobody_told", reason, HOW_TO_BE_TOLD)
    notice = job.result["notice"]
    tries = queries.deliveries_by_notice(db, [notice]).get(notice)
    if not tries or any(each["state"] == "sent" for each in tries):
        return None
    causes = " ".join(f"{each['notifier']}: {each['error'] or 'Not sent yet.'}" for each in tries)
    reason = f"Nobody was told so far. The message is in the inbox. {causes}"
    advice = "To check a notifier, or add another, see: tockwork notifier --help"
    return Why("nobody_told", reason, advice)


def advice_on_failures(hub: Parts, spec: Spec) -> str:
    """A sentence, with a leading space, if a schedule's failures reach nobody; or nothing."""
    if spec.get("notify") == [] or reachable(hub):
        return ""
    return f" Nobody is told of a failure: there is no notifier and no desktop. {HOW_TO_BE_TOLD}"


def _is_reminder(command: str, args: dict[str, object]) -> bool:
    """One with an empty `to` is meant for the inbox alone."""
    return command == "notify" and args.get("to") != []
