"""Following advice as a person does: by pasting the command that stands for an action.

That runs `tockwork`, so mark a test that does it `system`.
"""

import asyncio
import os
import re
import subprocess

import pytest

import tockwork_schemas
from tests.support.processes import Command
from tests.support.waiting import eventually
from tockwork_server import commands
from tockwork_server.advice import Action
from tockwork_server.errors import Refusal

_TASK = "|".join(map(re.escape, tockwork_schemas.task_names()))
_FOR_PROGRAMS = re.compile(rf'`|{{"|at_most|(?<!\()({_TASK})')  # in brackets is a plan's own step


def tasks_of(advised):
    return [action["task"] for action in advised["actions"]]


async def why_of_job(live, id, code):
    """The answer, once it has that code."""

    async def look():
        found = await live.call("job.why", id=id)
        return found["code"] == code and found

    return await eventually(look)


async def notice_of(live, kind):
    """The unread one of a kind, once it has come."""

    async def look():
        return [it for it in (await live.call("inbox.list"))["items"] if it["kind"] == kind]

    [notice] = await eventually(look)
    return notice


async def warning_of(call, code):
    [warning] = [each for each in (await call)["warning_details"] if each["code"] == code]
    return warning


async def refusal_of(call):
    """The error of a call, with its code and actions."""
    with pytest.raises(Refusal) as refusal:
        await call
    error = refusal.value.as_json()
    return error["data"] | {"message": error["message"]}


async def paste(line):
    """What the command printed. It must succeed."""
    script = (
        f"tockwork() {{ printf '%s\\0' \"$@\"; }}\n{line}"  # the words that a shell makes of it
    )
    *words, rest = subprocess.check_output(["sh", "-c", script]).decode().split("\0")
    assert rest == "", line
    return (await asyncio.to_thread(Command(os.environ["TOCKWORK_HOME"]), *words)).stdout


async def follow(live, advised, code, *tasks):
    """Take the actions with these tasks, in the order given. Gives what they printed."""
    assert advised["code"] == code, advised
    words = [advised.get(key, "") for key in ("reason", "advice", "message")]
    words += [action["label"] for action in advised["actions"]]
    assert not _FOR_PROGRAMS.search(" ".join(words)), words
    left, printed = list(advised["actions"]), ""
    for task in tasks:
        action = left.pop([each["task"] for each in left].index(task))
        _, line = commands.lines([Action(**action)], str(live.home))
        printed += await paste(line)
    return printed
