"""tockwork as its users call it: over HTTP, with the client that finds the Hub by its folder."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from benchmarks.queues.driver import Queue, Trial, main
from tockwork import AsyncClient


@asynccontextmanager
async def connect(trial: Trial) -> AsyncIterator[Queue]:
    async with AsyncClient(home=Path(trial.store)) as hub:
        ids: list[int] = []

        async def submit(args: dict[str, Any]) -> None:
            ids.append((await hub.call("job.submit", command="job", args=args))["id"])

        async def submit_many(count: int) -> None:
            ids.extend(
                (await hub.call("job.submit_many", jobs=[{"command": "job"}] * count))["ids"]
            )

        async def is_busy() -> bool:
            await hub.call("job.wait", id=max(ids))
            queues = (await hub.call("queue.list"))["items"]
            return any(queue["queued"] or queue["running"] for queue in queues)

        async def succeeded() -> int:
            count, first = 0, min(ids)
            async for job in hub.items("job.list", limit=1000):
                if job["id"] < first:
                    break
                count += job["state"] == "succeeded"
            return count

        yield Queue(submit, is_busy, succeeded, submit_many)


if __name__ == "__main__":
    main(connect)
