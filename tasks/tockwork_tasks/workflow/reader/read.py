"""The way in: from rendered text to checked settings. It runs no user code and does no I/O."""

from collections.abc import Callable

from tockwork_tasks.workflow.reader.check import Checked, check
from tockwork_tasks.workflow.reader.deprecations import Upgrader
from tockwork_tasks.workflow.reader.flow_settings import FLOW
from tockwork_tasks.workflow.reader.parser import parse
from tockwork_tasks.workflow.reader.rendered import Rendered
from tockwork_tasks.workflow.reader.site_settings import SITE
from tockwork_tasks.workflow.reader.specs import Table
from tockwork_tasks.workflow.reader.tree import Place, Section, Setting


def read_flow(rendered: Rendered) -> Checked:
    """Reads flow.cylc, from `render(bundle, variables, environ)` or `Rendered.plain(text)`."""
    checked = _read(rendered, Upgrader.flow, FLOW)
    if rendered.initial:
        _supply_initial_point(checked.tree.section("scheduling"), rendered.initial)
    return checked


def _supply_initial_point(scheduling: Section, text: str) -> None:
    """Integer cycling lacks none, since it starts at 1."""
    name = "initial cycle point"
    if not scheduling.value(name) and scheduling.value("cycling mode") != "integer":
        scheduling.settings[name] = Setting(Place("--initial", 0), text=text, value=text)


def read_site(rendered: Rendered) -> Checked:
    """Reads global.cylc, from `render(bundle, {}, environ, main="global.cylc")`."""
    return _read(rendered, Upgrader.site, SITE)


def _read(
    rendered: Rendered, upgrade: Callable[[Upgrader, Section], None], table: Table
) -> Checked:
    tree = parse(rendered)
    upgrader = Upgrader()
    upgrade(upgrader, tree)
    checked = check(tree, table)
    warnings = [*rendered.warnings, *upgrader.warnings.values(), *checked.warnings]
    return Checked(tree, warnings, rendered.blockers + checked.blockers)
