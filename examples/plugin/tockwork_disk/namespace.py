"""What the entry point names: all that the plugin gives the Hub."""

from pathlib import Path

import tockwork_schemas
from tockwork_disk import handlers
from tockwork_disk.tables import TABLES
from tockwork_server.jobs.types import JobType
from tockwork_server.namespace import JobHooks, Namespace
from tockwork_server.runners import python_pool

SCHEMAS = Path(__file__).parent / "schemas"

measure = JobType(
    "disk.measure",
    "Give the free bytes of the disk that holds a path.",
    python_pool.runner("tockwork_disk.measure:measure"),
    args=tockwork_schemas.load(SCHEMAS / "disk.check.json", "/args"),
    kind="python",
    awaited_at_stop=True,
)

namespace = Namespace(
    "disk",
    [handlers],
    schemas=SCHEMAS,
    tables=TABLES,
    job_types=[measure],
    job_hooks=JobHooks(ended=handlers.job_ended),
)
