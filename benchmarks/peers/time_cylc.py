"""Prints the seconds of one Cylc command. Cylc listens on every interface, so run this unshared."""

import os
import subprocess
import sys
import time
from pathlib import Path

SITE = f"""
[platforms]
    [[localhost]]
        cylc path = {Path(sys.executable).parent}
[scheduler]
    [[events]]
        stall timeout = PT0S
    [[host self-identification]]
        method = hardwired
        host = localhost
"""


def cylc(*args: str) -> float:
    began = time.monotonic()
    subprocess.run(["cylc", *args], stdout=sys.stderr, check=True)
    return time.monotonic() - began


def broadcast() -> float:
    cylc("play", "--pause", "flow")
    try:
        return min(cylc("broadcast", "flow", "-s", f"[environment]N={n}") for n in range(3))
    finally:
        cylc("stop", "--now", "--now", "--max-polls=30", "--interval=1", "flow")


def main(home: Path, what: str) -> None:
    """The workflow is in the folder cylc-run/flow of the home."""
    if _has_routes():
        raise SystemExit("Run this under `unshare --net`.")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with (home / "global.cylc").open("a") as site:
        site.write(SITE)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ.update(HOME=str(home), CYLC_CONF_PATH=str(home), PATH=path)
    if what == "broadcast":
        print(broadcast())
    else:
        print(cylc(what, "flow", *(["--no-detach"] if what == "play" else [])))


def _has_routes() -> bool:
    return bool(subprocess.run(["ip", "route"], capture_output=True, check=True).stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
