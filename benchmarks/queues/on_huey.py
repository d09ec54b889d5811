"""huey on SQLite with fsync. It stores each result, so that a job's end is recorded."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from huey import SqliteHuey

from benchmarks.queues.driver import Queue, Trial, main
from benchmarks.queues.work import job


def _huey(trial: Trial) -> tuple[Any, Any]:
    huey = SqliteHuey(filename=f"{trial.store}/huey.db", fsync=True, store_none=True, timeout=60)
    return huey, huey.task()(job)


@asynccontextmanager
async def connect(trial: Trial) -> AsyncIterator[Queue]:
    huey, task = _huey(trial)
    sent = []

    async def submit(args: dict[str, Any]) -> None:
        sent.append(task(**args))  # it blocks, and its one connection would make threads take turns

    async def succeeded() -> int:
        return int(huey.result_count())

    async def is_busy() -> bool:
        return await succeeded() < len(sent)

    yield Queue(submit, is_busy, succeeded)


def _work(trial: Trial) -> None:
    huey, _ = _huey(trial)
    huey.create_consumer(workers=trial.width, initial_delay=0.01, max_delay=0.01).run()


if __name__ == "__main__":
    main(connect, _work)
