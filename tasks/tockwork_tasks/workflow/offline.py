"""A workflow from the disk, with no Hub. To start fast, it loads neither aiohttp nor SQLAlchemy."""

import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tockwork_tasks.workflow.definition.build import define
from tockwork_tasks.workflow.definition.definition import Definition
from tockwork_tasks.workflow.reader.bundle import Bundle, File
from tockwork_tasks.workflow.reader.read import read_flow, read_site
from tockwork_tasks.workflow.reader.render import render

SITE_FILE = "global.cylc"


def load(bundle: Bundle, variables: Mapping[str, Any], home: Path) -> Definition:
    """As the Hub of that base folder would read it. Raises Invalid."""
    rendered = render(bundle, variables, os.environ, site_variables=_site_variables(home))
    return define(read_flow(rendered), now=time.time())


def _site_variables(home: Path) -> dict[str, Any]:
    if not (home / SITE_FILE).is_file():
        return {}
    bundle = Bundle({SITE_FILE: File((home / SITE_FILE).read_bytes())})
    site = read_site(render(bundle, {}, os.environ, main=SITE_FILE)).tree
    return {name: each.value for name, each in site.section("template variables").settings.items()}
