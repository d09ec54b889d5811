"""The verbs that need no Hub."""

import click

from tockwork_cli.options import json_option, wants_json
from tockwork_cli.output import print_json, print_result, print_warnings, say, tell
from tockwork_cli.workflow.source import Source, takes_initial, takes_source
from tockwork_tasks.workflow.definition.drawing import Drawing, as_dot, as_mermaid, draw


@click.command()
@takes_source
@takes_initial
@json_option
def validate(source: Source) -> None:
    """Check a workflow. It needs no Hub."""
    definition = source.load()
    result = {"warnings": list(definition.warnings)}
    if wants_json():
        print_json(result)
        return
    print_warnings(result)
    tell(f"Valid. Tasks: {len(definition.tasks):,}.")
    if definition.blockers:
        say("It cannot be played until the warnings that say so are mended.")


def _as_text(drawing: Drawing) -> str:
    linked = {node for edge in drawing.edges for node in edge}
    lines = [f"{one} => {other}" for one, other in drawing.edges]
    return "".join(f"{line}\n" for line in lines + [n for n in drawing.nodes if n not in linked])


_FORMATS = {"text": _as_text, "dot": as_dot, "mermaid": as_mermaid}


@click.command()
@takes_source
@takes_initial
@click.option("--start", metavar="POINT", help="The first cycle point.")
@click.option("--stop", metavar="POINT", help="The last. By default the final one, or the third.")
@click.option("--format", "form", type=click.Choice(list(_FORMATS), False), default="text")
@json_option
def graph(source: Source, start: str | None, stop: str | None, form: str) -> None:
    """Print a workflow's dependencies as text, DOT or Mermaid. It needs no Hub.

    \b
    tockwork workflow graph . --format dot | dot -Tsvg > graph.svg
    """
    definition = source.load()
    drawing = draw(definition, start, stop)
    print_warnings({"warnings": definition.warnings})
    print_result(drawing._asdict(), _FORMATS[form](drawing).removesuffix("\n"))
