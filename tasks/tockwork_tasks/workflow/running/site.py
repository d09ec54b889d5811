"""The site's settings: global.cylc in the base folder."""

import asyncio
from functools import lru_cache
from typing import Any

from tockwork_server.hub import Hub
from tockwork_tasks.workflow.reader.bundle import Bundle, File
from tockwork_tasks.workflow.reader.check import Checked
from tockwork_tasks.workflow.reader.read import read_site
from tockwork_tasks.workflow.reader.render import render
from tockwork_tasks.workflow.reader.rules import rule_at
from tockwork_tasks.workflow.reader.site_settings import SITE

SITE_FILE = "global.cylc"


async def read(hub: Hub) -> Checked:
    """The one way to the site's settings. Raises Invalid if the file is wrong."""
    try:
        data = (hub.home.root / SITE_FILE).read_bytes()
    except FileNotFoundError:
        data = b""
    return await asyncio.to_thread(_checked, data, tuple(hub.job_environment.items()))


def value(site: Checked, *path: str) -> Any:
    return site.tree.value(*path, default=rule_at(SITE, *path).default)


@lru_cache(maxsize=1)
def _checked(data: bytes, environ: tuple[tuple[str, str], ...]) -> Checked:
    return read_site(render(Bundle({SITE_FILE: File(data)}), {}, dict(environ), main=SITE_FILE))
