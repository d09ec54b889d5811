"""tockwork apply"""

import click

from tockwork.errors import TockworkError
from tockwork_cli.options import json_option
from tockwork_cli.plans.differences import show_changes
from tockwork_cli.plans.files import PlanFile, variables
from tockwork_cli.temporary import some_hub


@click.command("apply")
@click.argument("path", metavar="FILE")
@click.option("--check", is_flag=True, help="Print each field that would change. Change nothing.")
@click.option("--var", "settings", metavar="K=V", multiple=True, help="Set a variable.")
@click.option("--take-over", is_flag=True, help="Own what was made by hand or by another file.")
@click.option(
    "--allow-shrink", is_flag=True, help="Go on even if the file removes most of its own."
)
@json_option
def command(path: str, check: bool, settings: tuple[str, ...], **options: bool) -> None:
    """Make the Hub match a plan of puts, all or nothing.

    The name at the top of the file owns what it stores. What it stored before and no longer names
    is removed.
    """
    file = PlanFile(path)
    args = {"plan": file.plan, "vars": variables(settings, file.plan.get("vars")), **options}
    with some_hub() as hub:
        try:
            result = hub.call("plan.diff" if check else "plan.apply", **args)
        except TockworkError as error:
            raise file.with_lines(error) from None
    show_changes(result, done=not check)
