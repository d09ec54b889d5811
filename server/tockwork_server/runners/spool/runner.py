"""Handing attempts to one system, on whichever host, and finding them there again."""

import asyncio
import os
import shutil
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from shlex import quote
from typing import Any

from tockwork_server.jobs import lifecycle, logs
from tockwork_server.jobs.model import End, Job, Outcome, failed
from tockwork_server.runners.attempt import Attempt
from tockwork_server.runners.machine import Machine
from tockwork_server.runners.runner import Runner
from tockwork_server.runners.spool import folder as job_folder
from tockwork_server.runners.spool.follower import AFTER_TROUBLE, Follower, note_trouble
from tockwork_server.runners.spool.poll import Poll, Question
from tockwork_server.runners.spool.program import Program, Route
from tockwork_server.runners.spool.system import System
from tockwork_server.runners.spool.tickets import SentFolder, Ticket, Tickets, name_of
from tockwork_server.runners.transport.host import Address, Failed, Host, Hosts, Unreachable

MOST_PROCESSES = 100  # jobs in the background of one host
SLOWEST_CANCEL = 60  # seconds; twice Slurm's usual KillWait
SLOWEST_REMOVAL = 5  # seconds

# Given a host that has been reached and the job's folder there, it puts anything else in place.
Prepare = Callable[[Host, str], Awaitable[Program]]


class SpoolRunner(Runner):
    def __init__(self, machine: Machine, hosts: Hosts, system: System) -> None:
        self.name: str = system.name
        self._machine, self._hosts, self.system = machine, hosts, system
        self._tickets = Tickets(machine.home, system.name)
        self._removals: set[asyncio.Future[bool]] = set()
        self._polls: dict[Address, Poll] = {}
        self._room = defaultdict[frozenset[Address], asyncio.Semaphore](
            partial(asyncio.Semaphore, MOST_PROCESSES)
        )

    async def run(self) -> None:
        """Polls begin as they are needed. A Hub that stops lets the removals under way finish."""
        try:
            await asyncio.Future()
        finally:
            if self._removals:
                await asyncio.wait(self._removals, timeout=SLOWEST_REMOVAL)

    async def submit(self, attempt: Attempt, route: Route, prepare: Prepare) -> Outcome:
        """Hand the job to the first host that answers, and wait for its end.

        Raises Unreachable if none does and the route does not wait. Then nothing has been started.
        """
        if self.system.is_batch:
            return await self._submit(attempt, route, prepare)
        with self._turn(route) as turn:
            await asyncio.sleep(0)  # in which it takes any room that there is
            if not turn.done():
                why = f"It waits for one of the {MOST_PROCESSES} jobs on its host to end."
                await self._machine.store.insist(
                    lambda tx: lifecycle.note_wait(tx, attempt.job, why)
                )
            await asyncio.wait([turn, attempt.stop], return_when="FIRST_COMPLETED")
            return await self._submit(attempt, route, prepare)

    async def resume(self, attempts: Sequence[Attempt]) -> list[End] | None:
        [attempt] = attempts
        if ticket := self._tickets.read_filled(name_of(attempt.job)):
            with self._turn(ticket.route):  # it takes up room, but waits for none
                return [End(attempt.job, await self._follow(attempt, ticket))]
        return None

    def has_begun(self, job: Job) -> bool:
        return self._tickets.read_filled(name_of(job)) is not None

    def whereabouts(self, job: Job) -> str:
        return self.system.whereabouts.format(id=job.external_id)

    def tidy(self, job: Job) -> None:
        self._hosts.background.start(self._remove(name_of(job)))

    async def end_strays(self, running: Sequence[Job]) -> list[tuple[int, int]]:
        """This waits for their ends, but not for a host or a system that does not answer."""
        strays = {name: asyncio.Event() for name in self._tickets.names()}
        for job in running:
            strays.pop(name_of(job), None)
        for name, settled in strays.items():
            self._hosts.background.start(self._end_stray(name, settled))
        with suppress(TimeoutError):
            async with asyncio.timeout(SLOWEST_CANCEL):
                for settled in strays.values():
                    await settled.wait()
        return []

    @contextmanager
    def _turn(self, route: Route) -> Iterator[asyncio.Future[Any]]:
        """It is done once the route's hosts have room for one more job in the background."""
        room = self._room[frozenset(route.addresses)]
        turn = asyncio.ensure_future(room.acquire())
        try:
            yield turn
        finally:
            if not turn.cancel():
                room.release()

    async def _submit(self, attempt: Attempt, route: Route, prepare: Prepare) -> Outcome:
        while attempt.early_end is None:
            try:
                ticket = await self._fill_on_any(attempt, route, prepare)
            except Failed as error:
                return failed(f"It could not be submitted. {error}")
            except Unreachable as trouble:
                if not route.waits:
                    raise
                await note_trouble(attempt, str(trouble))
                await asyncio.wait([attempt.stop], timeout=AFTER_TROUBLE)
                continue
            if ticket:
                logs.create(attempt.log_path).close()
                await asyncio.to_thread(self._tickets.write, name_of(attempt.job), ticket)
                return await self._follow(attempt, ticket)
        return attempt.early_end

    async def _fill_on_any(self, attempt: Attempt, route: Route, prepare: Prepare) -> Ticket | None:
        """A host that has just failed is passed over, unless the job would otherwise fail.

        None if the job is cancelled first. A login under way then goes on, since others may need it.
        """
        troubles = {}
        for insist in (False,) if route.waits else (False, True):
            for address in route.addresses:
                try:
                    await self._reach(attempt, self._hosts[address], insist=insist)
                    if attempt.early_end is None:
                        return await self._fill(attempt, address, route, prepare)
                except Unreachable as trouble:
                    troubles[address] = str(trouble)
                if attempt.early_end:
                    return None
        raise Unreachable(" ".join(troubles.values()))

    async def _reach(self, attempt: Attempt, host: Host, *, insist: bool) -> None:
        login: asyncio.Future[Any] = self._hosts.background.start(host.reach(insist=insist))
        login.add_done_callback(lambda it: it.cancelled() or it.exception())  # it may go unheard
        await asyncio.wait([login, attempt.stop], return_when="FIRST_COMPLETED")
        if login.done():
            login.result()

    async def _fill(
        self, attempt: Attempt, address: Address, route: Route, prepare: Prepare
    ) -> Ticket:
        host, root = self._hosts[address], self._machine.home.root
        folder = f"{host.spool}/{name_of(attempt.job)}"
        program = await prepare(host, folder)
        texts = self.system.files(folder, attempt.job, program)
        variables = {**program.env, **attempt.variables()}
        texts["variables"] = job_folder.variables_file(variables, program.secrets)
        if any("\0" in text for text in texts.values()):
            raise Failed("An argument or a variable holds a NUL, which none can.")
        addresses = sorted(route.addresses, key=lambda each: each != address)
        copies = {far: os.path.relpath(near, root) for far, near in program.copies.items()}
        ticket = Ticket(folder, replace(route, addresses=addresses), copies, program.streams)
        if earlier := self._tickets.read(name_of(attempt.job)):
            others = [it for it in earlier.sent_folders() if it != SentFolder(folder, address)]
            ticket = ticket._replace(abandoned=others)
        draft = ticket._replace(is_filled=False)  # no secret may stay there if the answer is lost
        await asyncio.to_thread(self._tickets.write, name_of(attempt.job), draft)
        await host.run(job_folder.filling(folder, texts))
        return ticket

    async def _follow(self, attempt: Attempt, ticket: Ticket) -> Outcome:
        record = self._tickets.path(name_of(attempt.job))
        polls = [self._poll(address) for address in ticket.route.addresses]
        return await Follower(attempt, self.system, ticket, record, polls).outcome()

    def _poll(self, address: Address) -> Poll:
        if address not in self._polls:
            host, background = self._hosts[address], self._hosts.background
            self._polls[address] = Poll(host, self.system, self._machine.clock, background)
        return self._polls[address]

    async def _end_stray(self, name: str, settled: asyncio.Event) -> None:
        while ticket := self._tickets.read_filled(name):
            poll = self._poll(ticket.route.addresses[0])
            poll.stir()
            try:
                question = Question(ticket.folder, wants_listing=True, withdraws=True, cancels=True)
                listing = (await poll.look(question)).listing
            except Unreachable:
                settled.set()
                await asyncio.sleep(AFTER_TROUBLE)
                continue
            if listing and listing.trouble:
                settled.set()
            elif listing and ((it := listing.entries.get(ticket.folder)) is None or it.is_over):
                break
        settled.set()
        await self._remove(name)

    async def _remove(self, name: str) -> None:
        while True:
            self._removals.add(removal := self._hosts.background.start(self._try_to_remove(name)))
            removal.add_done_callback(self._removals.discard)
            if await removal:
                return
            await asyncio.sleep(SLOWEST_REMOVAL)

    async def _try_to_remove(self, name: str) -> bool:
        """The ticket goes last, so a folder is not forgotten while its host is out of reach."""
        if (ticket := self._tickets.read(name)) is None:
            shutil.rmtree(self._tickets.path(name), ignore_errors=True)
            return True
        are_gone = [await self._delete(it.path, [it.address]) for it in ticket.abandoned]
        are_gone.append(await self._delete(ticket.folder, ticket.route.addresses))
        if all(are_gone):
            self._tickets.path(name).unlink(missing_ok=True)
        return all(are_gone)

    async def _delete(self, folder: str, addresses: Sequence[Address]) -> bool:
        """Through the first host, which took it, or another that shows that it shares the home."""
        script = f"[[ -d {quote(folder)} ]] && printf there; rm -rf {quote(folder)}; :"
        for address in addresses:
            with suppress(Unreachable):
                if await self._hosts[address].run(script) or address == addresses[0]:
                    return True
        return False
