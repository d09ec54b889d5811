"""Prints the seconds that APScheduler takes to run daily jobs that are all due at once."""

import itertools
import sys
import threading
import time
from datetime import UTC, datetime

import sqlalchemy as sa
from apscheduler.events import EVENT_JOB_EXECUTED
from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.background import BackgroundScheduler

from benchmarks.queues.work import job


def main(folder: str, count: int) -> None:
    engine = sa.create_engine(f"sqlite:///{folder}/jobs.db")
    with engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode=WAL")
    sa.event.listen(engine, "connect", lambda driver, _: driver.execute("PRAGMA synchronous=FULL"))
    engine.dispose()
    stores = {"default": SQLAlchemyJobStore(engine=engine)}
    scheduler = BackgroundScheduler(jobstores=stores, timezone=UTC)
    scheduler.start(paused=True)
    due = datetime.now(UTC).replace(microsecond=0)
    daily = {"hour": due.hour, "minute": due.minute, "second": due.second}
    for n in range(count):
        scheduler.add_job(
            job, "cron", kwargs={"sent": n}, next_run_time=due, misfire_grace_time=None, **daily
        )
    executed, done = itertools.count(1), threading.Event()

    def note(event: object) -> None:
        if next(executed) == count:
            done.set()

    scheduler.add_listener(note, EVENT_JOB_EXECUTED)
    began = time.monotonic()
    scheduler.resume()
    done.wait()
    print(time.monotonic() - began)
    scheduler.shutdown()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
