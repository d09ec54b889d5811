"""What the rows share: scratch folders, Hubs, PostgreSQL, and the peers' environment."""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from tests.support.postgres import Postgres
from tests.support.processes import HubProcess

ROOT = Path(__file__).parent.parent
PEERS = ROOT / ".peers" / "bin"
SETTINGS = (
    f'[job_types.job]\npython = "benchmarks.queues.work:job"\ncwd = {json.dumps(str(ROOT))}\n'
)


class Bench(ExitStack):
    def __init__(self, *, quick: bool) -> None:
        super().__init__()
        self.quick = quick
        self.rounds = 1 if quick else 3
        self._scratch = self.enter_context(tempfile.TemporaryDirectory(prefix="tockwork-bench-"))

    def size(self, full: int) -> int:
        return full // 10 if self.quick else full

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def median(self, measure: Callable[[], float]) -> float:
        return statistics.median(measure() for _ in range(self.rounds))

    @cached_property
    def postgres(self) -> Any:
        server = Postgres(fsync=True)
        self.callback(server.remove)
        return server

    @property
    def postgres_pid(self) -> int:
        return int((self.postgres.folder / "data" / "postmaster.pid").read_text().split()[0])

    @contextmanager
    def hub(self, database: str | None = None, node: str | None = None) -> Iterator[Any]:
        """A real `tockwork serve`, whose only setting is the job type `job`."""
        env = {"HOME": str(self.folder())}  # where workflows are linked into cylc-run
        hub = HubProcess(self.folder(), database=database, node=node, settings=SETTINGS, env=env)
        try:
            yield hub.start()
            hub.stop()
        finally:
            hub.close()


def pid_of(hub: Any) -> int:
    return int(hub.process.popen.pid)


def timed(work: Callable[..., object], *args: Any, **options: Any) -> float:
    began = time.monotonic()
    work(*args, **options)
    return time.monotonic() - began


def answer_of(*argv: object) -> Any:
    """Run a program, and read the JSON that it prints."""
    done = subprocess.run(list(map(str, argv)), cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(done.args)} failed:\n{done.stderr}")
    return json.loads(done.stdout)
