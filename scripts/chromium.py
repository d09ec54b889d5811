"""The installed Chromium, driven by Playwright, for screenshots and for the page's tests."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager

from playwright.sync_api import Browser, sync_playwright

# These keep it from calling anything but the Hub.
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# A tab that shares a running process opens sooner.
_ONE_RENDERER = [
    "--renderer-process-limit=1",
    "--disable-site-isolation-trials",
    "--process-per-site",
]


def find() -> str | None:
    """The headless shell first, which is the same engine and costs far less."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def launched(program: str) -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        closing(
            playwright.chromium.launch(executable_path=program, args=_QUIET + _ONE_RENDERER)
        ) as browser,
    ):
        yield browser
