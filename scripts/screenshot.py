"""Start a scratch Hub with some work in it, and save pictures of its page in docs/images/."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import chromium
from tockwork import Client

ROOT = Path(__file__).resolve().parent.parent
TOCKWORK = Path(sysconfig.get_path("scripts")) / "tockwork"

# The audit takes a varying time, and fails once.
SETTINGS = """
[job_types."trove.audit"]
description = "Audit the trove."
argv = ["sh", "-c", "n=$TOCKWORK_JOB_ID; sleep 0.$((n * 5 % 6 + 2)); echo Checked; test $n != 6"]
"""
SCHEDULES = [
    ("Backup to tape", "30 22 * * 1-5", "noop"),
    ("Nightly audit", "0 2 * * *", "trove.audit"),
    ("Poll the sensors", "*/30 * * * *", "noop"),
    ("Refresh the mirror", "0 */4 * * *", "noop"),
    ("Renew certificates", "0 4 1 * *", "noop"),
    ("Rotate the logs", "every(2).days.at(06:30)", "noop"),
    ("Sales report", "0 9,13,17 * * *", "noop"),
    ("Tidy the scratch disk", "15 3 * * 0", "noop"),
    ("Warm the cache", "0 7-19 * * *", "noop"),
]
PICTURES = {
    "schedules": ("schedules/show/Nightly%20audit", ".strip"),
    "workflow": ("workflows/forecast", ".box.good"),
}


def tockwork(home: Path, *args: str | Path) -> str:
    command = [TOCKWORK, *args, "--home", home]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


@contextmanager
def scratch_hub() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        (home / "tockwork.toml").write_text(SETTINGS, "utf-8")
        command = [str(TOCKWORK), "serve", "--port", "0", "--node", "hub-1", "--home", scratch]
        env = {name: text for name, text in os.environ.items() if not name.startswith("TOCKWORK_")}
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=env) as hub:
            try:
                assert hub.stdout
                hub.stdout.readline()  # it listens
                yield home
            finally:
                hub.terminate()


def fill(home: Path) -> None:
    tockwork(home, "workflow", "put", ROOT / "examples/workflows/forecast")
    with Client(home=home) as hub:
        for name, rule, command in SCHEDULES:
            hub.clockwork.put(name=name, rule=rule, command=command)
        now = datetime.now(UTC)
        span = {"start": (now - timedelta(days=24)).isoformat(), "end": now.isoformat()}
        hub.call("clockwork.backfill", name="Nightly audit", **span)
        while (
            running := hub.job.list(state="running")["items"]
            + hub.job.list(state="queued")["items"]
        ):
            hub.job.wait(id=running[0]["id"])
        for name in [name for name, _, command in SCHEDULES if command == "noop"]:
            hub.clockwork.fire(name=name)
        hub.clockwork.pause(name="Renew certificates")
        hub.workflow.play(name="forecast", paused=True)
        hub.workflow.hold(name="forecast", ids=["20250301T0600Z/model"])
        hub.workflow.play(name="forecast")
        hub.workflow.wait(name="forecast", timeout=8)


def main() -> None:
    program = chromium.find() or sys.exit("Chromium is not on the PATH.")
    with scratch_hub() as home, chromium.launched(program) as browser:
        fill(home)
        page = browser.new_page(viewport={"width": 1360, "height": 860}, device_scale_factor=1.5)
        link = tockwork(home, "open", "--print")
        page.goto(link)
        page.wait_for_selector(".bar")
        for name, (place, last_to_come) in PICTURES.items():
            page.goto(f"{link.partition('#')[0]}#/{place}")
            page.wait_for_selector(last_to_come)
            page.wait_for_selector(".loading", state="detached")
            page.screenshot(path=ROOT / f"docs/images/{name}.png")


if __name__ == "__main__":
    main()
