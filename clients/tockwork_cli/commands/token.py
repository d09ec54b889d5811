"""tockwork token"""

import click

from tockwork_cli.connecting import connect, fetch, print_page
from tockwork_cli.options import json_option, limit_option, wants_json
from tockwork_cli.output import Columns, print_json, say, tell, time_at
from tockwork_server.roles import ROLES


@click.group("token")
def command() -> None:
    """Tokens, which say who may call and in what role."""


@command.command()
@click.argument("name")
@click.option("--role", type=click.Choice(ROLES, case_sensitive=False), required=True)
@json_option
def create(name: str, role: str) -> None:
    """Make a token, and print it alone on standard output."""
    result = connect().call("token.create", name=name, role=role)
    if wants_json():
        print_json(result)
    else:
        tell(result["token"])
        say(f"That is the {role} token {name!r}. It cannot be shown again.")


@command.command("list")
@limit_option
@json_option
def list_tokens(limit: int) -> None:
    """List the live tokens."""
    columns: Columns = {
        "name": "name",
        "role": "role",
        "created": time_at("created"),
        "workflow": "scope",
    }
    print_page(fetch(connect(), "token.list", limit), columns, empty="No tokens.")


@command.command()
@click.argument("name")
@json_option
def revoke(name: str) -> None:
    """End a token. The schedules and jobs that it stored go on."""
    result = connect().call("token.revoke", name=name)
    if wants_json():
        print_json(result)
    elif result["changed"]:
        tell(f"Revoked {name!r}. What it stored goes on; 'tockwork audit --caller' finds that.")
    else:
        tell(f"{name!r} was revoked already.")
