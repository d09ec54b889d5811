"""Looking at a host's jobs. One request reads all their folders, and one listing serves them all."""

import asyncio
import logging
import re
import shlex
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from tockwork_server.background import Background
from tockwork_server.runners.spool import folder as job_folder
from tockwork_server.runners.spool.folder import State
from tockwork_server.runners.spool.system import Entry, System
from tockwork_server.runners.transport.host import Host

log = logging.getLogger(__name__)

QUICKEST, SLOWEST = 0.05, 2.0  # seconds between polls, which grow while nothing happens
SOONEST_LISTING = 1.0  # seconds after the last
LONGEST_LISTING = 30  # seconds

_LIST = """\
IFS= read -r -d '' -t {seconds} text < <({command} 2>&1; printf '\\n%s\\0' $?) || text=
printf %s "$text"
"""
_SIZE = re.compile(r"^ *(\d+) (/.*)$", re.MULTILINE)


class Question(NamedTuple):
    folder: str
    files: Sequence[str] = ()  # whose sizes are wanted
    wants_listing: bool = False
    withdraws: bool = False  # sees that the work never begins, if it is not too late for that
    cancels: bool = False  # at a listing, has the system end it


class Listing(NamedTuple):
    entries: dict[str, Entry]
    trouble: str | None = None  # why it failed


class Sight(NamedTuple):
    """The system is asked first and the sizes come last, since a job writes before it leaves."""

    state: State
    listing: Listing | None
    sizes: dict[str, int]
    machine: str  # that answered; one name can lead to several


class Poll:
    def __init__(
        self, host: Host, system: System, clock: Callable[[], float], background: Background
    ) -> None:
        self.host, self._system, self._clock, self._background = host, system, clock, background
        self._asked: dict[asyncio.Future[Sight], Question] = {}
        self._task: asyncio.Future[None] | None = None
        self._stir = asyncio.Event()
        self._stirred = self._listed = 0.0
        self._trouble: str | None = None

    async def look(self, question: Question) -> Sight:
        """Waits for the next poll. Raises Unreachable."""
        sight: asyncio.Future[Sight] = asyncio.Future()
        self._asked[sight] = question
        if self._task is None or self._task.done():
            self._task = self._background.start(self._run())
        return await sight

    def stir(self) -> None:
        """Something has changed, so poll soon."""
        self._stirred = time.monotonic()
        self._stir.set()

    async def _run(self) -> None:
        while self._asked:
            asked, self._asked = self._asked, {}
            self._stir.clear()
            began = time.monotonic()
            try:
                sights = await self._poll(list(asked.values()))
            except Exception as error:
                for future in (each for each in asked if not each.done()):
                    future.set_exception(error)
            else:
                for future, sight in zip(asked, sights, strict=True):
                    if not future.done():
                        future.set_result(sight)
            now = time.monotonic()
            await asyncio.sleep(min(max(now - began, QUICKEST), SLOWEST))
            with suppress(TimeoutError):
                async with asyncio.timeout(min((now - self._stirred) / 10, SLOWEST)):
                    await self._stir.wait()

    async def _poll(self, questions: list[Question]) -> list[Sight]:
        is_due = time.monotonic() > self._listed + SOONEST_LISTING
        lists = is_due and any(each.wants_listing for each in questions)
        output = await self.host.run(self._request(questions, lists=lists))
        listed, machine, host_now, *fields, sized = output.decode(errors="replace").split("\0")
        sizes = {path: int(size) for size, path in _SIZE.findall(sized)}
        now, count = self._clock(), job_folder.FIELDS
        states = [
            job_folder.state_of(fields[at : at + count], host_now, now)
            for at in range(0, len(fields), count)
        ]
        listing = self._listing(listed) if lists else None
        if listing:
            await self._cancel(listing, questions, states)
        return [Sight(state, listing, sizes, machine) for state in states]

    def _request(self, questions: list[Question], *, lists: bool) -> str:
        files = shlex.join(path for each in questions for path in each.files)
        lines = (
            "exec 2>/dev/null",
            job_folder.READ,
            *(job_folder.withdrawing(each.folder) for each in questions if each.withdraws),
            _LIST.format(command=self._system.listing, seconds=LONGEST_LISTING) if lists else "",
            f"""printf '\\0%s\\0%s\\0' "$HOSTNAME" "{job_folder.NOW}\"""",
            *(f"read_folder {shlex.quote(each.folder)}" for each in questions),
            f'files=(); for file in {files}; do [[ -s $file ]] && files+=("$file"); done',
            """[[ $files ]] && printf '%s\\0' "${files[@]}" | xargs -0 wc -c; :""",
        )
        return "\n".join(lines)

    def _listing(self, listed: str) -> Listing:
        self._listed = time.monotonic()
        text, _, status = listed.rpartition("\n")
        if status == "0":
            self._trouble = None
            return Listing(self._system.entries(text))
        trouble = text.strip()[-300:] or f"It gave no answer in {LONGEST_LISTING} s."
        if self._trouble is None:
            log.warning("The jobs of %s could not be listed: %s", self.host.name, trouble)
        self._trouble = trouble
        return Listing({}, trouble)

    async def _cancel(self, listing: Listing, asked: list[Question], states: list[State]) -> None:
        """One command serves them all. If it fails, the next listing finds them again."""
        alive = {at: it for at, it in listing.entries.items() if not (it.is_over or it.is_ending)}
        unwanted = {}
        for question, state in zip(asked, states, strict=True):
            entry = alive.pop(question.folder, None)
            if entry and (question.cancels or state.is_withdrawn):
                unwanted[question.folder] = entry
        unknown = [each for each in alive.items() if each[0].startswith(f"{self.host.spool}/")]
        if script := self._system.cancelling(unwanted, unknown):
            await self.host.run(f"{script}\n:")
