"""The job's own code. It runs in a worker process, so a disk that hangs cannot hold up the Hub."""

import shutil


def measure(path: str) -> dict[str, int]:
    return {"free": shutil.disk_usage(path).free}
