"""How the commands call the Hub."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from tockwork.client import Client
from tockwork.errors import Conflict, Invalid, NotFound
from tockwork.wire import Result
from tockwork_cli.options import given
from tockwork_cli.shim.ids import Target, read_ids
from tockwork_cli.waiting import patiently
from tockwork_cli.workflow.words import UNDER_WAY

_WITH_RUN = re.compile(r"(.+)/run(N|[0-9]+)")


def attempt(make_call: Callable[[], Result]) -> Result:
    """A job or handler waits for a Hub that is away. From a shell, that is an error at once."""
    return patiently(make_call) if "CYLC_WORKFLOW_ID" in os.environ else make_call()


class _Hub(Client):
    def call(self, task: str, /, **args: Any) -> Result:
        return attempt(partial(super().call, task, **args))


def call(verb: str, name: str, **args: Any) -> Result:
    """Each call is safe to repeat, or carries a key that makes it so."""
    with _Hub() as hub:
        return hub.call(f"workflow.{verb}", name=name, **given(**args))


def items(verb: str, name: str, **args: Any) -> Iterator[Any]:
    with _Hub() as hub:
        yield from hub.items(f"workflow.{verb}", name=name, limit=1000, **given(**args))


def target_of(args: list[str]) -> Target:
    """As `read_ids`. The workflow may also be `NAME/runN`, or `NAME/run3` if that is its latest."""
    target = read_ids(args)
    match = _WITH_RUN.fullmatch(target.workflow)
    if not match or target.workflow == os.environ.get("CYLC_WORKFLOW_ID"):
        return target
    try:
        latest = call("get", match[1])["run"]
    except NotFound:
        return target
    if match[2] != "N" and int(match[2]) != latest:
        raise Conflict(f"The latest run of {match[1]!r} is run{latest}, and cylc reaches no other.")
    return target._replace(workflow=match[1])


def workflow_alone(args: list[str]) -> str:
    name, parts = target_of(args)
    if parts:
        raise Invalid("Name the workflow alone, without points or tasks.")
    return name


def running(name: str) -> Result:
    """The workflow. In Cylc, one that has ended has no scheduler to answer."""
    workflow = call("get", name)
    if workflow["state"] not in UNDER_WAY:
        raise Conflict(f"{name} is not running.")
    return workflow
