"""tockwork call"""

import click

from tockwork_cli.connecting import connect
from tockwork_cli.options import json_object, json_option
from tockwork_cli.output import print_json


@click.command("call")
@click.argument("task")
@click.argument("args_json", default="{}")
@json_option
def command(task: str, args_json: str) -> None:
    """Call any task, and print its result as JSON.

    ARGS_JSON is an object, or - to read one from standard input. With --json, a refusal is printed
    as JSON too.

    \b
    tockwork call clockwork.preview '{"rule": "0 2 * * *"}'
    """
    print_json(connect().call(task, **json_object(args_json, "ARGS_JSON")))
