"""What a template gets from outside its own folder, with a Hub or without one."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.environment import name_variables
from tockwork_tasks.workflow.reader.bundle import Bundle, BundleFile
from tockwork_tasks.workflow.reader.check import Checked
from tockwork_tasks.workflow.reader.read import read_site
from tockwork_tasks.workflow.reader.render import render
from tockwork_tasks.workflow.reader.rendered import INITIAL_POINT, Rendered

SITE_FILE = "global.cylc"

# A template is rendered before any run has a folder, so these are left for the job's bash.
_FOLDERS = [f"CYLC_WORKFLOW_{kind}_DIR" for kind in ("RUN", "LOG", "WORK", "SHARE")]


def site_in(home: Path, environ: Mapping[str, str]) -> Checked:
    """The base folder's global.cylc, which may be absent. Raises Invalid if it is wrong."""
    return read_site(render_site(site_bytes(home), environ))


def site_bytes(home: Path) -> bytes:
    try:
        return (home / SITE_FILE).read_bytes()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise Invalid(f"{SITE_FILE} cannot be read: {error.strerror}.") from error


def render_site(data: bytes, environ: Mapping[str, str]) -> Rendered:
    return render(Bundle({SITE_FILE: BundleFile(data)}), {}, environ, main=SITE_FILE)


def render_flow(
    bundle: Bundle,
    name: str,
    variables: Mapping[str, Any],
    environ: Mapping[str, str],
    site: Checked,
) -> Rendered:
    own = {each: f"${{{each}}}" for each in _FOLDERS} | name_variables(name)
    given = site.tree.section("template variables").settings
    of_site = {key: setting.value for key, setting in given.items()}
    rendered = render(bundle, variables, {**environ, **own}, site_variables=of_site)
    initial = variables.get(INITIAL_POINT)
    return replace(rendered, initial=str(initial)) if initial else rendered
