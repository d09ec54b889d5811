"""Small workflows for the tests of definitions."""

import pytest

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.definition.build import define
from tockwork_tasks.workflow.definition.drawing import draw
from tockwork_tasks.workflow.reader.read import read_flow
from tockwork_tasks.workflow.reader.rendered import Rendered

INTEGERS = "cycling mode = integer; initial cycle point = 1; final cycle point = 4"
DAYS = "initial cycle point = 2030-01-01T00Z; final cycle point = 2030-01-03T00Z"
FAMILY = "[[F]]; [[f1, f2]]; inherit = F"


def load(text):
    return define(read_flow(Rendered.plain(text)), now=0)


def flow(graph, runtime="", scheduling="", parameters=""):
    """`; ` ends a line. A graph is a string for R1, or strings by recurrence, from line 3 on."""
    graphs = graph if isinstance(graph, dict) else {"R1": graph}
    strings = "".join(f'{key} = """{text}; """; ' for key, text in graphs.items())
    text = (
        f"[scheduling]; [[graph]]; {strings}[scheduling]; {scheduling}; [runtime]; {runtime}; "
        f"[task parameters]; {parameters}; [scheduler]; allow implicit tasks = True"
    )
    return load(text.replace("; ", "\n"))


def refusal(*parts, **named):
    with pytest.raises(Invalid) as caught:
        flow(*parts, **named)
    return caught.value.message


def edges(definition):
    """Such as `a>b`, with the point left out where it is 1."""
    return {">".join(id.removeprefix("1/") for id in edge) for edge in draw(definition).edges}
