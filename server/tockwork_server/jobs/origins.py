"""Telling each namespace what has become of its jobs, inside the jobs' own transaction."""

import logging
from collections.abc import Callable, Mapping, Sequence

from tockwork_server.jobs.model import Job
from tockwork_server.notices.inbox import Inbox, Notice
from tockwork_server.store.database import outage
from tockwork_server.store.transaction import Tx

log = logging.getLogger(__name__)

Hook = Callable[[Tx, Sequence[Job]], object]


class Origins:
    def __init__(self, hooks: Mapping[str, Hook], inbox: Inbox) -> None:
        self._hooks = hooks
        self._inbox = inbox

    def tell(self, tx: Tx, jobs: Sequence[Job]) -> None:
        by_origin: dict[str, list[Job]] = {}
        for job in jobs:
            if job.origin and job.origin in self._hooks:
                by_origin.setdefault(job.origin, []).append(job)
        for origin, alike in by_origin.items():
            self._tell_one(tx, origin, alike)

    def ask(self, tx: Tx, reopened: Job) -> None:
        """The hook may refuse, by raising."""
        if hook := self._hooks.get(reopened.origin or ""):
            hook(tx, [reopened])

    def _tell_one(self, tx: Tx, origin: str, jobs: Sequence[Job]) -> None:
        """If the hook fails, the jobs' own states are recorded still, and only the culprit is missed."""
        try:
            with tx.contained():
                self._hooks[origin](tx, jobs)
        except Exception as error:
            if outage(error):
                raise
            if len(jobs) > 1:
                for job in jobs:
                    self._tell_one(tx, origin, [job])
                return
            [job] = jobs
            what = f"that job {job.id} {'ended' if job.is_final else 'started'}"
            log.exception("%s could not record %s", origin, what)
            message = f"{origin} could not record {what}. See the Hub's log."
            self._inbox.post(tx, Notice("hub.error", origin, message, job.id))
