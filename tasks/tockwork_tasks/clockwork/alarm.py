"""APScheduler as the timer of the schedule table.

Its job store is that table, of which it sees one job: "whatever is due". That wakes the firing loop,
which fires the rows in their own transactions. The stock stores would pickle each schedule, and
commit a firing apart from its run.
"""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import Any, NoReturn

from apscheduler.executors.base import BaseExecutor
from apscheduler.job import Job
from apscheduler.jobstores.base import BaseJobStore, JobLookupError
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.date import DateTrigger

from tockwork_server.errors import Unavailable

LONGEST_SLEEP = 1.0  # seconds, so that a step of the clock or a suspend is noticed

logging.getLogger("apscheduler").setLevel(logging.WARNING)  # or it logs each ring


class ScheduleTable(BaseJobStore):  # type: ignore[misc]
    """`earliest` reads the table's first due time, which is by the Hub's clock and not APScheduler's."""

    def __init__(
        self,
        earliest: Callable[[], float | None],
        clock: Callable[[], float],
        ring: Callable[[], Any],
    ) -> None:
        super().__init__()
        self._earliest = earliest
        self._clock = clock
        self._ring = ring
        self._due: float | None = None

    def get_due_jobs(self, now: datetime) -> list[Job]:
        try:
            self._due = self._earliest()
        except Unavailable:
            self._due = 0  # the firing loop meets the same error, and deals with it
        if self._due is None or self._due > self._clock():
            return []
        once = {"trigger": DateTrigger(now, UTC), "next_run_time": now, "coalesce": True}
        call = {"func": self._ring, "args": (), "kwargs": {}, "executor": "default"}
        return [Job(self._scheduler, "due", **once, **call)]

    def remove_job(self, job_id: str) -> None:
        """It has rung. The firing moves the rows' due times on, and wakes the scheduler."""
        self._due = None

    def get_next_run_time(self) -> datetime:
        left = LONGEST_SLEEP if self._due is None else self._due - self._clock()
        return datetime.now(UTC) + timedelta(seconds=max(0, min(left, LONGEST_SLEEP)))

    def _refuse(self, *_: object) -> NoReturn:
        raise NotImplementedError("Schedules are stored and read through clockwork's tasks.")

    add_job = update_job = lookup_job = get_all_jobs = remove_all_jobs = _refuse


class _Inline(BaseExecutor):  # type: ignore[misc]
    """An executor that counts no instances, and so refuses no ring while the Hub is busy."""

    def submit_job(self, job: Job, run_times: list[datetime]) -> None:
        self._do_submit_job(job, run_times)

    def _do_submit_job(self, job: Job, run_times: list[datetime]) -> None:
        job.func()


class _Scheduler(BackgroundScheduler):  # type: ignore[misc]
    def remove_job(self, job_id: str, jobstore: str | None = None) -> None:
        """If it is shut down while it reads the table, it finds no job to remove after the ring."""
        with suppress(JobLookupError):
            super().remove_job(job_id, jobstore)


@contextmanager
def ringing(
    earliest: Callable[[], float | None], clock: Callable[[], float], ring: Callable[[], None]
) -> Iterator[Callable[[], None]]:
    """Call `ring` on the event loop when a schedule is due. Gives what to call after a change."""
    loop = asyncio.get_running_loop()
    table = ScheduleTable(earliest, clock, lambda: loop.call_soon_threadsafe(ring))
    scheduler = _Scheduler(
        jobstores={"default": table}, executors={"default": _Inline()}, timezone=UTC
    )
    scheduler.start()
    try:
        yield scheduler.wakeup
    finally:
        scheduler.shutdown()
