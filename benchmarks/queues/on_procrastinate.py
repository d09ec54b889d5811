"""procrastinate with an async task, on psycopg's pool and uvloop."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import procrastinate
import uvloop

from benchmarks.queues.driver import PRODUCERS, Queue, Trial, main
from benchmarks.queues.work import job


async def _run(**args: Any) -> None:
    job(**args)


def _app(url: str, connections: int) -> tuple[Any, Any]:
    connector = procrastinate.PsycopgConnector(conninfo=url, min_size=connections)
    app = procrastinate.App(connector=connector)
    return app, app.task(name="job")(_run)


@asynccontextmanager
async def connect(trial: Trial) -> AsyncIterator[Queue]:
    app, task = _app(trial.store, PRODUCERS)

    async def ask(query: str) -> Any:
        return (await app.connector.execute_query_one_async(f"SELECT ({query}) AS it"))["it"]

    async with app.open_async():
        await app.schema_manager.apply_schema_async()
        yield Queue(
            lambda args: task.defer_async(**args),
            lambda: ask(
                "EXISTS (SELECT FROM procrastinate_jobs WHERE status IN ('todo', 'doing'))"
            ),
            lambda: ask("SELECT count(*) FROM procrastinate_jobs WHERE status = 'succeeded'"),
            lambda count: task.batch_defer_async(*[{}] * count),
        )


async def _work(trial: Trial) -> None:
    app, _ = _app(trial.store, 8)
    async with app.open_async():
        await app.run_worker_async(concurrency=trial.width)


if __name__ == "__main__":
    main(connect, lambda trial: uvloop.run(_work(trial)), uvloop.run)
