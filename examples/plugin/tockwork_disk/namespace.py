"""What the entry point names: all that the plugin gives the Hub."""

from pathlib import Path

import tockwork_schemas
from tockwork_disk import handlers
from tockwork_disk.tables import TABLES
from tockwork_server.namespace import Namespace
from tockwork_server.parts import Parts
from tockwork_server.runners.job_type import JobType
from tockwork_server.runners.python import PythonFunction

SCHEMAS = Path(__file__).parent / "schemas"


def job_types(hub: Parts) -> list[JobType]:
    measure = JobType(
        "disk.measure",
        "Give the free bytes of the disk that holds a path.",
        PythonFunction(hub.python_pool, "tockwork_disk.measure:measure"),
        args=tockwork_schemas.load(SCHEMAS / "disk.check.json", "/args"),
        kind="python",
    )
    return [measure]


namespace = Namespace(
    "disk",
    [handlers],
    schemas=SCHEMAS,
    tables=TABLES,
    job_types=job_types,
    on_jobs=handlers.on_jobs,
)
