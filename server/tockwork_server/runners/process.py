"""Running a program in a session of its own, so that it outlives the Hub."""

import errno
import json
import os
from pathlib import Path
from typing import Any

from tockwork_server.errors import TooLarge
from tockwork_server.home import Home
from tockwork_server.jobs import logs
from tockwork_server.jobs.model import Cause, Outcome, failed
from tockwork_server.roles import Caller
from tockwork_server.runners import claim_file, env_file, programs, status, with_env_file
from tockwork_server.runners.attempt import Attempt
from tockwork_server.runners.wrapper import Order, Wrapper

LARGEST_ARGS = 120_000  # bytes; Linux takes 128 KiB in one argument or variable


def require_args_to_fit(author: Caller, args: dict[str, Any]) -> None:
    if len(json.dumps(args, ensure_ascii=False).encode()) > LARGEST_ARGS:
        raise TooLarge(f"A process takes {LARGEST_ARGS:,} bytes of arguments. Pass a file's name.")


async def run(attempt: Attempt, order: Order, *, at_most: str = "admin") -> Outcome:
    """Run the program unless this attempt has begun already, and wait for its end.

    `at_most` lowers the role with which the program calls its Hub.
    """
    if outcome := status.reason_not_to_begin(attempt):
        return outcome
    machine, (name, *arguments) = attempt.machine, order.argv
    folder = existing_folder(machine.home, order.cwd)
    if folder is None:
        return no_folder(order.cwd)
    path = machine.environment.get("PATH", os.defpath)
    own = {**order.env, "PWD": str(folder), **attempt.variables(), **attempt.access(at_most)}
    program = programs.find(name, folder, os.pathsep.join((own.get("PATH", path), path)))
    if program is None:
        missing = f"The program {name!r} was not found, or may not be run."
        if " " in name:
            missing += " In argv, each argument is an item of its own."
        return failed(missing, exit_code=127)
    whole = order._replace(argv=[program, *arguments], env=machine.environment | own, cwd=folder)
    with machine.wrappers.hired() as wrapper:
        outcome = await _run_under(wrapper, attempt, whole)
    if outcome is None:
        raise OSError(errno.EAGAIN, "the job's wrapper ended before it began")
    if outcome.cause == Cause.UNRUNNABLE:
        return outcome._replace(error=programs.obstacle(program, folder) or outcome.error)
    return outcome


async def _run_under(wrapper: Wrapper, attempt: Attempt, order: Order) -> Outcome | None:
    if (held := claim_file.take(attempt.status_path)) is None:
        return await status.follow(attempt)
    try:
        with logs.create(attempt.log_path) as log:
            await wrapper.give(order, held, log.fileno())
    finally:
        os.close(held)

    def retire(_: object) -> None:
        wrapper.retire()  # its whole session is about to be ended

    attempt.stop.add_done_callback(retire)
    try:
        return await status.follow(attempt, wrapper.done)
    finally:
        attempt.stop.remove_done_callback(retire)


def under_env_file(
    given: dict[str, Any], attempt: Attempt, argv: list[str], env: dict[str, str]
) -> list[str]:
    """What to run in place of `argv`, if the `given` arguments or settings have an `env_file`."""
    if "env_file" not in given:
        return argv
    machine = attempt.machine
    path = env_file.locate(given["env_file"], start_of_paths(machine.home, given.get("cwd")))
    env_file.read(path)  # so that a fault is the job's error, and not only in its log
    return with_env_file.command(path, argv, machine.environment | env)


def start_of_paths(base: Home, cwd: str | None) -> Path:
    """Where a job's relative `env_file`, interpreter and modules are looked for."""
    return working_folder(cwd) if cwd else base.root


def working_folder(cwd: str | Path | None) -> Path:
    if isinstance(cwd, Path) and cwd.is_absolute():
        return cwd
    return Path(os.path.expanduser("~"), os.path.expanduser(cwd or ""))  # noqa: PTH111  (Path raises)


def existing_folder(base: Home, cwd: str | Path | None) -> Path | None:
    """The working folder. A system user's home may not exist, and one of the Hub's then stands in."""
    if (folder := working_folder(cwd)).is_dir():
        return folder
    if cwd:
        return None
    base.work.mkdir(exist_ok=True)
    return base.work


def no_folder(cwd: str | Path | None) -> Outcome:
    return failed(f"Its working folder, {cwd}, does not exist.")
