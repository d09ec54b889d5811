"""The `http` job type, as the Hub offers it."""

from tockwork_schemas import load_type
from tockwork_server.runners.http import request
from tockwork_server.runners.job_type import JobType
from tockwork_server.runners.python import PythonFunction
from tockwork_server.runners.python_pool import PythonPool


def http_job_type(workers: PythonPool) -> JobType:
    base_folder = str(workers.machine.home.root)
    return JobType(
        "http",
        "Call a URL, and fail unless the answer is as expected. It checks that a site is up.",
        PythonFunction(workers, f"{__package__}.job:run", cwd=base_folder),
        load_type("http_args"),
        role="admin",
        vet=lambda author, args: request.check(args),
    )
