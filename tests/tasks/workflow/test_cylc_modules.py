"""A workflow's own Python may import Cylc's logger and errors."""

import json
import subprocess
import sys

from tockwork_tasks.workflow.reader.bundle import Bundle
from tockwork_tasks.workflow.reader.render import render
from tockwork_tasks.workflow.running import xtrigger_child

OVEN = """
from cylc.flow import LOG
from cylc.flow.exceptions import CylcError, WorkflowConfigError

def oven():
    LOG.warning("still cold")
    return issubclass(WorkflowConfigError, CylcError), {}
"""


def test_a_templates_module_imports_from_cylc():
    source = '#!jinja2\n{% from "oven" import oven %}{{ oven()[0] }}'
    bundle = Bundle.from_arguments(source, [{"path": "lib/python/oven.py", "text": OVEN}])
    text = render(bundle, {}, {})
    assert (text.lines, text.warnings) == (["True"], ["flow.cylc: still cold"])


def test_an_xtrigger_imports_from_cylc(tmp_path):
    (tmp_path / "oven.py").write_text(OVEN)
    call = json.dumps({"function": "oven", "args": [], "kwargs": {}})
    argv = [sys.executable, "-P", xtrigger_child.__file__, call, tmp_path]
    assert json.loads(subprocess.check_output(argv)) == [True, {}]
