"""pgqueuer on asyncpg and uvloop, as its own command runs it, with its durable tables."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import asyncpg
import uvloop
from pgqueuer import AsyncpgDriver, AsyncpgPoolDriver, Queries, QueueManager

from benchmarks.queues.driver import PRODUCERS, Queue, Trial, main
from benchmarks.queues.work import job


@asynccontextmanager
async def connect(trial: Trial) -> AsyncIterator[Queue]:
    async def no_reset(connection: object) -> None:
        """asyncpg would spend a round trip on each connection that goes back to the pool."""

    size = {"min_size": PRODUCERS, "max_size": PRODUCERS}
    async with asyncpg.create_pool(trial.store, reset=no_reset, **size) as pool:
        queries = Queries(AsyncpgPoolDriver(pool))
        await queries.install()
        yield Queue(
            lambda args: queries.enqueue("job", json.dumps(args).encode()),
            lambda: pool.fetchval("SELECT EXISTS (SELECT FROM pgqueuer)"),
            lambda: pool.fetchval("SELECT count(*) FROM pgqueuer_log WHERE status = 'successful'"),
            lambda count: queries.enqueue(["job"] * count, [b"{}"] * count, [0] * count),
        )


async def _work(trial: Trial) -> None:
    async def run(taken: Any) -> None:
        job(**json.loads(taken.payload))

    manager = QueueManager(Queries(AsyncpgDriver(await asyncpg.connect(trial.store))))
    manager.entrypoint("job")(run)
    await manager.run(batch_size=trial.width)


if __name__ == "__main__":
    main(connect, lambda trial: uvloop.run(_work(trial)), uvloop.run)
