"""APScheduler as the timer of the schedule table.

It sees one job, "whatever is due", and hands that to the firing loop, which fires the rows in their
own transactions. Its stock stores would pickle each schedule, and commit a firing apart from its run.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from apscheduler.executors.base import BaseExecutor
from apscheduler.job import Job
from apscheduler.jobstores.memory import MemoryJobStore
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.date import DateTrigger

LONGEST_SLEEP = 1.0  # seconds, so that a step of the clock or a suspend is noticed

logging.getLogger("apscheduler").setLevel(logging.WARNING)  # or it logs each ring


class Alarm(MemoryJobStore):  # type: ignore[misc]
    """The job store: the table's earliest due time, by the Hub's clock and not APScheduler's."""

    def __init__(
        self, clock: Callable[[], float], ring: Callable[[], None], tick: Callable[[], None]
    ) -> None:
        super().__init__()
        self._clock = clock
        self._ring = ring
        self._tick = tick
        self._due: float | None = None

    def set(self, due: float | None) -> None:
        self._due = due
        self._scheduler.wakeup()

    def get_due_jobs(self, now: datetime) -> list[Job]:
        self._tick()
        if self._due is None or self._due > self._clock():
            return []
        once = {"trigger": DateTrigger(now, UTC), "next_run_time": now, "coalesce": True}
        call = {"func": self._ring, "args": (), "kwargs": {}, "executor": "default"}
        return [Job(self._scheduler, "due", **once, **call)]

    def remove_job(self, job_id: str) -> None:
        self._due = None

    def get_next_run_time(self) -> datetime:
        left = LONGEST_SLEEP if self._due is None else self._due - self._clock()
        return datetime.now(UTC) + timedelta(seconds=max(0, min(left, LONGEST_SLEEP)))


class _Inline(BaseExecutor):  # type: ignore[misc]
    """An executor that counts no instances, and so refuses no ring while the Hub is busy."""

    def submit_job(self, job: Job, run_times: list[datetime]) -> None:
        self._do_submit_job(job, run_times)

    def _do_submit_job(self, job: Job, run_times: list[datetime]) -> None:
        job.func()


@contextmanager
def ringing(
    clock: Callable[[], float], *, ring: Callable[[], None], tick: Callable[[], None]
) -> Iterator[Alarm]:
    """On the event loop, call `ring` at the time that is set, and `tick` at least once a second."""
    alarm = Alarm(clock, ring, tick)
    scheduler = AsyncIOScheduler(
        jobstores={"default": alarm}, executors={"default": _Inline()}, timezone=UTC
    )
    scheduler.start()
    try:
        yield alarm
    finally:
        scheduler.shutdown()
