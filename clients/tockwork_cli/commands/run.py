"""tockwork run"""

from typing import Any

import click

from tockwork.errors import TockworkError
from tockwork_cli.options import json_option
from tockwork_cli.plans.files import PlanFile, variables
from tockwork_cli.plans.following import exit_unless_succeeded, see_through, show_check
from tockwork_cli.plans.leftovers import tell_what_is_left
from tockwork_cli.temporary import some_hub


@click.command("run")
@click.argument("plan")
@click.option("--var", "settings", metavar="K=V", multiple=True, help="Set a variable.")
@click.option("--check", is_flag=True, help="List the faults and the effects. Change nothing.")
@click.option("--stored", is_flag=True, help="PLAN is the name of a stored plan.")
@json_option
def command(plan: str, settings: tuple[str, ...], check: bool, stored: bool) -> None:
    """Run a plan: a file of JSON, JSON Lines or YAML, or - for standard input.

    Where no Hub runs, one is started for the length of the plan. Ctrl-C cancels the run.
    """
    file = None if stored else PlanFile(plan)
    with some_hub() as hub:
        document = file.plan if file else hub.call("plan.source", name=plan)["plan"]
        args: dict[str, Any] = {"plan": document} if file else {"name": plan}
        args["vars"] = variables(settings, document.get("vars"))
        try:
            if check:
                show_check(hub.call("plan.check", **args), file)
                return
            started = hub.call("plan.run", **args)
        except TockworkError as error:
            raise file.with_lines(error) if file else error from None
        run = see_through(hub, started["id"], file)
        tell_what_is_left(hub, run)
    exit_unless_succeeded(run)
