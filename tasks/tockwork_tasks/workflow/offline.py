"""A workflow from the disk, with no Hub. To start fast, it loads neither aiohttp nor SQLAlchemy."""

import os
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tockwork_tasks.workflow.definition import platforms
from tockwork_tasks.workflow.definition.build import define
from tockwork_tasks.workflow.definition.definition import Definition
from tockwork_tasks.workflow.events.checks import check_site_events
from tockwork_tasks.workflow.reader.bundle import Bundle
from tockwork_tasks.workflow.reader.read import read_flow
from tockwork_tasks.workflow.reader.template_context import render_flow, site_in
from tockwork_tasks.workflow.shim.checks import missing_commands_in_bin


def load(bundle: Bundle, name: str, variables: Mapping[str, Any], home: Path) -> Definition:
    """As the Hub of that base folder would read it. Raises Invalid."""
    site = site_in(home, os.environ)
    rendered = render_flow(bundle, name, variables, os.environ, site)
    definition = define(read_flow(rendered), now=time.time())
    check_site_events(site.tree, definition.tree, definition.runtime)
    lacking = platforms.blockers(site.tree, definition)
    warnings = *site.warnings, *definition.warnings, *missing_commands_in_bin(bundle), *lacking
    return replace(definition, warnings=warnings, blockers=(*definition.blockers, *lacking))
