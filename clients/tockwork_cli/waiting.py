"""Long waits: they show progress on a terminal, and outlast a restart of the Hub."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tockwork.client import Client
from tockwork.errors import Unavailable
from tockwork.wire import Result
from tockwork_cli.output import plain, say

RESTART_SECONDS = 60


@contextmanager
def progress(text: str) -> Iterator[Callable[[str], None]]:
    """On a terminal, a spinner with a text and the time so far. What it yields changes the text."""
    if not sys.stderr.isatty():
        yield lambda text: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as shown:
        line = shown.add_task(plain(text))
        yield lambda text: shown.update(line, description=plain(text))


def patiently(look: Callable[[], Result], deadline: float = math.inf) -> Result:
    """The result of a call that only reads, made again while a Hub that was there is away."""
    give_up = None
    while True:
        try:
            return look()
        except Unavailable:
            if give_up is None:
                give_up = min(deadline, time.monotonic() + RESTART_SECONDS)
                say("The Hub does not answer. Waiting for it to come back.")
            if time.monotonic() >= give_up:
                raise
        time.sleep(0.25)


def wait(
    hub: Client,
    task: str,
    /,
    *,
    is_over: Callable[[Result], bool],
    describe: Callable[[Result], str],
    timeout: float | None = None,
    **args: Any,
) -> Result:
    """Call a task such as job.wait until its result `is_over`, or the time is up."""
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    step = 1 if sys.stderr.isatty() else 30

    def look() -> Result:
        return hub.call(task, **args, timeout=max(0, min(step, deadline - time.monotonic())))

    result = hub.call(task, **args, timeout=0)
    if is_over(result):
        return result
    with progress(describe(result)) as show:
        while not is_over(result) and time.monotonic() < deadline:
            result = patiently(look, deadline)
            show(describe(result))
    return result
