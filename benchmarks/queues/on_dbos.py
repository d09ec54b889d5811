"""DBOS: a workflow of no steps on a queue, which is polled every 10 ms and not every second."""

import asyncio
import threading
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import asyncpg
from dbos import DBOS, DBOSClient

from benchmarks.queues.driver import PRODUCERS, Queue, Trial, main
from benchmarks.queues.work import job

_OF_STATUS = "FROM dbos.workflow_status WHERE status"


def _launch(trial: Trial, *queues: str) -> None:
    config = {"name": "bench", "system_database_url": trial.store, "application_version": "1"}
    DBOS(config=config | {"log_level": "ERROR", "sys_db_pool_size": 12})
    DBOS.workflow(name="job")(job)
    DBOS.listen_queues(list(queues))
    DBOS.launch()
    DBOS.register_queue("jobs", polling_interval_sec=0.01, worker_concurrency=trial.width or None)


def _install(trial: Trial) -> None:
    _launch(trial)
    DBOS.destroy()


@asynccontextmanager
async def connect(trial: Trial) -> AsyncIterator[Queue]:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(PRODUCERS))
    await asyncio.to_thread(_install, trial)
    client = DBOSClient(system_database_url=trial.store, system_database_pool_size=PRODUCERS)
    watcher = await asyncpg.connect(trial.store)
    options = {"queue_name": "jobs", "workflow_name": "job"}
    yield Queue(
        lambda args: client.enqueue_async(options, **args),
        lambda: watcher.fetchval(f"SELECT EXISTS (SELECT {_OF_STATUS} IN ('ENQUEUED', 'PENDING'))"),
        lambda: watcher.fetchval(f"SELECT count(*) {_OF_STATUS} = 'SUCCESS'"),
    )
    await watcher.close()
    client.destroy()


def _work(trial: Trial) -> None:
    _launch(trial, "jobs")
    threading.Event().wait()


if __name__ == "__main__":
    main(connect, _work)
