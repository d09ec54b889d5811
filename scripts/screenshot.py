"""Start a scratch Hub with some work in it, and save pictures of its page in docs/images/.

Given a folder, save there every view instead: wide and on a phone, light and dark.
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Page, ViewportSize

import chromium
from tockwork import Client

ROOT = Path(__file__).resolve().parent.parent
TOCKWORK = Path(sysconfig.get_path("scripts")) / "tockwork"

# The audit takes a varying time, and fails once.
SETTINGS = """
[job_types."trove.audit"]
description = "Audit the trove."
argv = ["sh", "-c", "n=$TOCKWORK_JOB_ID; sleep 0.$((n * 5 % 6 + 2)); echo Checked; test $n != 6"]

[notifiers.desktop]
url = "desktop://"
"""
SCHEDULES = [
    ("Backup to tape", "30 22 * * 1-5", "noop"),
    ("Nightly audit", "0 2 * * *", "trove.audit"),
    ("Poll the sensors", "*/30 * * * *", "noop"),
    ("Refresh the mirror", "0 */4 * * *", "noop"),
    ("Renew certificates", "0 4 1 * *", "noop"),
    ("Rotate the logs", "every(2).days.at(06:30)", "noop"),
    ("Sales report", "0 9,13,17 * * 1-5 except holidays in US", "notify"),
    ("Tidy the scratch disk", "15 3 * * 0", "noop"),
    ("Warm the cache", "0 7-19 * * *", "noop"),
]


class View(NamedTuple):
    place: str
    last_to_come: str  # a selector
    buttons: tuple[str, ...] = ()  # to push first


FORECAST, MODEL = "workflows/forecast", "20250301T0000Z/model"
VIEWS = {
    "timeline": View("schedules", ".track"),
    "schedules": View("schedules/show/Nightly%20audit", ".strip"),
    "calendar": View("schedules/show/Sales%20report", ".month li"),
    "new": View("schedules/new", "form"),
    "jobs": View("batch", ".queue"),
    "job": View("batch/jobs/6", ".log"),
    "plan": View("batch/plans/1", "[aria-label=Steps] td"),
    "workflows": View("workflows", "tbody tr"),
    "workflow": View(FORECAST, ".box.good"),
    "menu": View(FORECAST, "dialog .badge", (MODEL,)),
    "times": View(FORECAST, ".chart", ("Z/observe_harbour", "Run times")),
    "rerun": View(f"{FORECAST}?side.rerun={MODEL}", ".box.rerun"),
    "table": View(f"{FORECAST}/table", "tbody tr"),
    "broadcasts": View(f"{FORECAST}/broadcasts", ".empty"),
    "events": View(f"{FORECAST}/events", "tbody tr"),
    "runs": View(f"{FORECAST}/runs/1", "[aria-label=Tasks] td"),
    "start": View("workflows/spare", "dialog form", ("Play from",)),
    "inbox": View("inbox", ".notices"),
    "proposal": View("inbox/proposals/1", ".review"),
    "nodes": View("nodes", ".meter"),
    "settings": View("settings", "tbody tr"),
    "notifier": View("settings", "dialog form", ("Add notifier",)),
    "sign-in": View("nodes", ".sign-in", ("Sign out",)),
}
IN_THE_MANUAL = ("schedules", "workflow", "proposal")
SCREENS: dict[str, ViewportSize] = {
    "desk": {"width": 1280, "height": 800},
    "phone": {"width": 375, "height": 740},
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
        env["TOCKWORK_DESKTOP"] = "off"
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
            args = {"message": "The report is due."} if command == "notify" else {}
            hub.clockwork.put(name=name, rule=rule, command=command, args=args)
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
        hub.plan.run(plan=[{"task": "job.submit", "args": {"command": "noop"}, "wait": True}])
        hub.workflow.put(
            name="spare", definition={"graph": "a", "tasks": {"a": {"script": "true"}}}
        )
        hub.workflow.play(name="forecast", paused=True)
        hub.workflow.hold(name="forecast", ids=["20250301T0600Z/model"])
        hub.workflow.play(name="forecast")
        hub.workflow.wait(name="forecast", timeout=8)


def propose(home: Path) -> None:
    args = {"script": "find /scratch -mtime +30 -delete\ndf -h /scratch"}
    put = {"name": "Tidy the scratch disk", "command": "shell", "args": args}
    with Client(home=home) as hub:
        key = hub.token.create(name="assistant", role="operate")["token"]
    with Client(home=home, token=key) as assistant:
        reason = "You asked me to clear files older than a month each Sunday."
        assistant.plan.propose(plan=[{"task": "clockwork.put", "args": put}], reason=reason)


def visit(page: Page, view: View) -> None:
    page.keyboard.press("Escape")
    page.goto(f"{page.url.partition('#')[0]}#/{view.place}")
    for name in view.buttons:
        page.get_by_role("button", name=name).first.click()
    page.wait_for_selector(view.last_to_come)
    page.wait_for_selector(".loading", state="detached")


def picture_all(page: Page, folder: Path) -> None:
    for name, view in VIEWS.items():
        visit(page, view)
        for screen, size in SCREENS.items():
            page.set_viewport_size(size)
            for scheme in ("light", "dark"):
                page.emulate_media(color_scheme=scheme)
                page.screenshot(path=folder / f"{name}-{screen}-{scheme}.png", full_page=True)


def picture_for_the_manual(page: Page) -> None:
    for name in IN_THE_MANUAL:
        visit(page, VIEWS[name])
        page.screenshot(path=ROOT / f"docs/images/{name}.png")


def main(folder: str | None = None) -> None:
    program = chromium.find() or sys.exit("Chromium is not on the PATH.")
    with scratch_hub() as home, chromium.launched(program) as browser:
        fill(home)
        propose(home)
        page = browser.new_page(
            viewport={"width": 1360, "height": 930}, device_scale_factor=1 if folder else 1.5
        )
        page.goto(tockwork(home, "open", "--print"))
        page.wait_for_selector(".bar")
        if folder:
            picture_all(page, Path(folder))
        else:
            picture_for_the_manual(page)


if __name__ == "__main__":
    main(*sys.argv[1:])
