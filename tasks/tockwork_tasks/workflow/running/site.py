"""The site's settings: global.cylc in the base folder."""

import asyncio
from typing import Any

from tockwork_server.hub import Hub
from tockwork_tasks.workflow.reader.check import Checked
from tockwork_tasks.workflow.reader.rules import rule_at
from tockwork_tasks.workflow.reader.site_settings import SITE
from tockwork_tasks.workflow.reader.surroundings import site_in


async def read(hub: Hub) -> Checked:
    """The one way to the site's settings. Raises Invalid if the file is wrong."""
    return await asyncio.to_thread(site_in, hub.home.root, hub.job_environment)


def value(site: Checked, *path: str) -> Any:
    return site.tree.value(*path, default=rule_at(SITE, *path).default)
