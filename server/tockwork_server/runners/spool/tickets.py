"""The base folder's record of where an attempt's folder is. It is on disk before anything starts."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from tockwork_server.home import Home, publish, sync
from tockwork_server.jobs.model import Job
from tockwork_server.runners.spool.program import Route
from tockwork_server.runners.transport.host import Address


class SentFolder(NamedTuple):
    path: str
    address: Address


class Ticket(NamedTuple):
    folder: str
    route: Route  # its first host is the one that took the folder
    copies: dict[str, str]  # as in `Program`, but from the base folder, which may be moved
    streams: Sequence[str] = ()  # as in `Program`
    is_filled: bool = True  # else nothing has started, and the ticket serves only to remove it
    abandoned: Sequence[SentFolder] = ()  # on hosts that the attempt left before they answered

    def sent_folders(self) -> list[SentFolder]:
        return [*self.abandoned, SentFolder(self.folder, self.route.addresses[0])]


def name_of(job: Job) -> str:
    # The time keeps a folder from another database from matching.
    return f"{job.id}.{job.attempt}.{job.created}"


class Tickets:
    def __init__(self, home: Home, runner: str) -> None:
        self._folder = home.tickets(runner)

    def path(self, name: str) -> Path:
        return self._folder / name

    def names(self) -> Iterator[str]:
        return (path.name for path in self._folder.glob("[0-9]*.[0-9]*.*"))

    def read(self, name: str) -> Ticket | None:
        if (path := self.path(name)).is_dir():  # release 0.1.0 kept the folder itself here
            return Ticket(str(path), Route(), {}) if (path / "submission").exists() else None
        try:
            folder, route, *files = json.loads(path.read_text("utf-8"))
        except FileNotFoundError:
            return None
        route["addresses"] = [Address(*each) for each in route["addresses"]]
        ticket = Ticket(folder, Route(**route), *files)
        abandoned = [SentFolder(far, Address(*address)) for far, address in ticket.abandoned]
        return ticket._replace(abandoned=abandoned)

    def read_filled(self, name: str) -> Ticket | None:
        return ticket if (ticket := self.read(name)) and ticket.is_filled else None

    def write(self, name: str, ticket: Ticket) -> None:
        self._folder.mkdir(exist_ok=True)
        fields = [ticket.folder, asdict(ticket.route), *ticket[2:]]
        publish(self.path(name), json.dumps(fields)).close()
        sync(self._folder)
