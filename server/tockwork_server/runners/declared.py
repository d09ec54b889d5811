"""A job type that the owner declares in tockwork.toml, from its entry to the program that runs."""

import os
import posixpath
from collections.abc import Mapping
from functools import partial
from typing import Any

from tockwork_server.errors import Invalid
from tockwork_server.jobs.model import Outcome
from tockwork_server.runners import env_file, process
from tockwork_server.runners.attempt import Attempt
from tockwork_server.runners.declared_args import bad_setting, filled_in, free_texts, schema_of
from tockwork_server.runners.job_type import JobType
from tockwork_server.runners.python import PythonFunction
from tockwork_server.runners.python_pool import PythonPool
from tockwork_server.runners.spool.program import Program, Route
from tockwork_server.runners.spool.runner import SpoolRunner
from tockwork_server.runners.spool.system import BACKGROUND, System
from tockwork_server.runners.transport.host import Address, Host
from tockwork_server.runners.wrapper import Order


def job_type(
    name: str, entry: dict[str, Any], python: PythonPool, spools: Mapping[str, SpoolRunner]
) -> JobType:
    where = f"job_types.{name}"
    if ("argv" in entry) == ("python" in entry):
        raise bad_setting(where, "needs either argv or python, and not both.")
    if "interpreter" in entry and "python" not in entry:
        raise bad_setting(f"{where}.interpreter", "needs python. In argv, name it as the program.")
    schema = schema_of(entry, where)
    free = [] if "role" in entry else free_texts(entry.get("argv", []), schema or {}, where)
    rights = {"role": entry.get("role", "admin" if free else "operate"), "free_texts": tuple(free)}
    declare = partial(JobType, name, entry.get("description", ""), args=schema, **rights)
    runner = spools[entry.get("runner", BACKGROUND)]
    system = runner.system
    if "directives" in entry and not system.is_batch:
        choices = (f'"{setting}"' for setting, each in spools.items() if each.system.is_batch)
        raise bad_setting(f"{where}.directives", f"needs runner = {' or '.join(choices)}.")
    if system.is_batch or "host" in entry:
        if "argv" not in entry:
            place = f"in {system.name}" if system.is_batch else "on a host"
            raise bad_setting(where, f"needs argv to run {place}.")
        return declare(
            run=partial(_hand_over, runner, entry, _options(system, entry, where)),
            kind=system.setting if system.is_batch else "argv",
            runner=runner.name,
            vet=process.require_args_to_fit,
            holds_slot=False,
            begins_later=True,
        )
    if "argv" in entry:
        return declare(run=partial(_run_argv, entry), kind="argv", vet=process.require_args_to_fit)
    surroundings = {
        key: entry[key] for key in entry.keys() & {"env", "cwd", "env_file", "interpreter"}
    }
    run = PythonFunction(python, entry["python"], **surroundings)
    return declare(run=run, kind="python")


def _options(system: System, entry: dict[str, Any], where: str) -> list[str]:
    try:
        given = entry.get("directives", {})
        return system.options({name: str(value) for name, value in given.items()})
    except Invalid as error:
        raise bad_setting(f"{where}.directives", f"is wrong. {error.message}") from error


async def _run_argv(entry: dict[str, Any], attempt: Attempt) -> Outcome:
    return await process.run(attempt, Order(*_command(entry, attempt), entry.get("cwd")))


async def _hand_over(
    runner: SpoolRunner, entry: dict[str, Any], options: list[str], attempt: Attempt
) -> Outcome:
    async def prepare(host: Host, folder: str) -> Program:
        if "host" in entry:
            return _far_program(entry, options, attempt, host)
        return _near_program(entry, options, attempt)

    return await runner.submit(attempt, Route([Address(entry.get("host"))], waits=True), prepare)


def _near_program(entry: dict[str, Any], options: list[str], attempt: Attempt) -> Program:
    (program, *rest), env = _command(entry, attempt)
    argv = [os.path.expanduser(program), *rest]  # noqa: PTH111
    return Program(argv, env, str(process.working_folder(entry.get("cwd"))), options)


def _far_program(
    entry: dict[str, Any], options: list[str], attempt: Attempt, host: Host
) -> Program:
    """Its `env_file` is read here, since `cwd` is there."""
    (program, *rest), env = _argv_and_env(entry, attempt)
    path = entry.get("env_file") and env_file.locate(entry["env_file"], attempt.machine.home.root)
    cwd = posixpath.join(host.home, host.expanded(entry.get("cwd", "")))
    argv = [host.expanded(program), *rest]
    return Program(argv, env, cwd, options, env_file.read(path) if path else {})


def _command(entry: dict[str, Any], attempt: Attempt) -> tuple[list[str], dict[str, str]]:
    argv, env = _argv_and_env(entry, attempt)
    return process.under_env_file(entry, attempt, argv, env), env


def _argv_and_env(entry: dict[str, Any], attempt: Attempt) -> tuple[list[str], dict[str, str]]:
    argv = filled_in(entry["argv"], attempt.args)
    return argv, {"TOCKWORK_ARGS": attempt.args_as_text(), **entry.get("env", {})}
