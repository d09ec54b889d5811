"""cylc broadcast"""

import uuid
from typing import Any

from tockwork.client import Client
from tockwork.wire import Result
from tockwork_cli.commands.broadcast import command
from tockwork_cli.waiting import patiently


def broadcast(argv: list[str]) -> None:
    command.main(argv, "cylc broadcast", obj=_insist, help_option_names=["-h", "--help"])


def _insist(hub: Client, task: str, args: dict[str, Any]) -> Result:
    """The key keeps a repeated call from undoing what another caller did in between."""
    key = uuid.uuid4().hex
    return patiently(lambda: hub.call(task, **args, idempotency_key=key))
