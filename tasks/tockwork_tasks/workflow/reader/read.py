"""The way in: from rendered text to checked settings. It runs no user code and does no I/O."""

from tockwork_tasks.workflow.reader.check import Checked, check
from tockwork_tasks.workflow.reader.flow_settings import FLOW
from tockwork_tasks.workflow.reader.parser import parse
from tockwork_tasks.workflow.reader.rendered import Rendered


def read_flow(rendered: Rendered) -> Checked:
    """Reads flow.cylc, from `render(bundle, variables, environ)` or `Rendered.plain(text)`."""
    return check(parse(rendered), FLOW)
