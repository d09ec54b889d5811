"""tockwork workflow"""

import click

from tockwork_cli.workflow import checking, cleaning, config, looking, running, steering


@click.group("workflow")
def command() -> None:
    """Check, run, watch and steer workflows.

    PATH is a folder that holds a flow.cylc, or a file. NAME is a workflow on the Hub. An ID is
    POINT/TASK, in which TASK may be a family or a glob.

    \b
    tockwork workflow run examples/workflows/restaurant
    tockwork workflow trigger forecast 20300101T0600Z/model
    """


for module in (checking, cleaning, config, looking, running, steering):
    for verb in vars(module).values():
        if isinstance(verb, click.Command):
            command.add_command(verb)
