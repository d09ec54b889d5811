"""The job types that run a task's script, or pretend to."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from tockwork_server.background import cancel_all
from tockwork_server.jobs.model import Cause, End, Job, Outcome
from tockwork_server.parts import Parts
from tockwork_server.roles import Caller
from tockwork_server.runners import process, status
from tockwork_server.runners.attempt import Attempt
from tockwork_server.runners.job_type import JobType, Resume
from tockwork_server.runners.wrapper import Order
from tockwork_tasks.workflow.definition.platforms import BACKGROUND
from tockwork_tasks.workflow.engine import messages
from tockwork_tasks.workflow.engine.effective import SCRIPT, SIMULATED
from tockwork_tasks.workflow.engine.try_job import args_of, handle_of
from tockwork_tasks.workflow.hosts import down_nodes
from tockwork_tasks.workflow.job_file import log_files
from tockwork_tasks.workflow.job_file.folders import remove_empty_work_folder, usual_folders
from tockwork_tasks.workflow.running import folders
from tockwork_tasks.workflow.running.login_cache import LoginCache

_BAD_SYNTAX = 2  # as the exit status of bash
_FIRST_LOOK, _SLOWEST_LOOK = 0.02, 0.25  # seconds


async def _run_here(hub: Parts, attempt: Attempt) -> Outcome:
    async with prepared_script(hub, attempt) as script:
        return await run_script(hub, attempt, script)


async def run_script(hub: Parts, attempt: Attempt, script: Order) -> Outcome:
    async with _start_watched(hub, attempt.job):
        outcome = await process.run(attempt, script)
    return await close_try(hub, attempt, outcome)


async def _rejoin(hub: Parts, attempt: Attempt, resume: Resume) -> list[End] | None:
    """Do for a try that an earlier Hub began what that one would have done."""
    job, args = attempt.job, args_of(attempt.job)
    logs = messages.log_folder(hub.home, job)
    async with log_files.capped(logs, attempt.log_path), _start_watched(hub, job):
        ends = await resume()
    if not ends or (outcome := ends[0].outcome) is None:
        return ends
    remove_empty_work_folder(hub.home.root / args["folder"], args["job"])
    return [End(job, await close_try(hub, attempt, outcome, is_rejoined=True))]


async def close_try(
    hub: Parts, attempt: Attempt, outcome: Outcome, *, is_rejoined: bool = False
) -> Outcome:
    """What follows the end of a try's script, wherever it ran and whichever Hub began it."""
    logs = messages.log_folder(hub.home, attempt.job)
    # The earlier Hub may have died between this step and storing the end.
    if not (is_rejoined and log_files.has_ended(logs)):
        log_files.end(logs, outcome, hub.clock())
    if attempt.job.runner:  # it was handed over, so it has no processes here
        return outcome
    if outcome.cause == Cause.FAILED and outcome.exit_code in log_files.SIGNALLED:
        await status.end_processes(attempt, None)  # `kill $CYLC_JOB_ID` reaches only the shell
    if outcome.exit_code == _BAD_SYNTAX:
        return await _with_syntax_checked(attempt, logs, outcome)
    return outcome


@asynccontextmanager
async def _start_watched(hub: Parts, job: Job) -> AsyncIterator[None]:
    is_needed = args_of(job).get("starts_later") and not job.runner
    watch = [asyncio.create_task(_await_start(hub, job))] if is_needed else []
    try:
        yield
    finally:
        if watch:
            await cancel_all(watch)


async def _await_start(hub: Parts, job: Job) -> None:
    """Tell the run once the init-scripts are over. A short job's end tells it first."""
    pause = _FIRST_LOOK
    while not down_nodes.said(hub, job):
        await asyncio.sleep(pause)
        pause = min(2 * pause, _SLOWEST_LOOK)
    await hub.store.insist(partial(down_nodes.hear, hub, job))


async def _with_syntax_checked(attempt: Attempt, logs: Path, outcome: Outcome) -> Outcome:
    """Bash reads all of a job's functions before it runs one, so a syntax error has run nothing."""
    machine, path = attempt.machine, str(logs / "job")
    code, _, errors = await machine.commands.execute(["bash", "-n", path], {}, machine.home.root)
    if code != _BAD_SYNTAX:
        return outcome
    # The line itself, which bash quotes next, may hold a password, and an error goes into notices.
    cause = errors.replace(f"{path}: ", "").partition("\n")[0][:500]
    error = f"Its job file is not valid bash: {cause}"
    return outcome._replace(cause=Cause.UNRUNNABLE, error=error)


@asynccontextmanager
async def prepared_script(
    hub: Parts, attempt: Attempt, runner: str = BACKGROUND
) -> AsyncIterator[Order]:
    """Writes the files of a try, and gives what a runner needs."""
    job, args = attempt.job, args_of(attempt.job)
    folder = hub.home.root / args["folder"]
    await folders.prepare(hub, args["run"], folder, args["version"])
    logs = messages.log_folder(hub.home, job)
    log_files.begin(logs, handle_of(job)["job_file"], job, runner, resumed=attempt.resumed)
    env = {
        "TOCKWORK_HOME": str(hub.home.root),
        "TOCKWORK_TOKEN": attempt.machine.keys.token_of(job),
        "TOCKWORK_PYTHON": sys.executable,
        "TOCKWORK_MESSAGES": str(messages.path_of(hub.home, job)),
    }
    if runner == BACKGROUND:  # another machine has another profile
        env |= hub.service(LoginCache).variables()
    copy = None if hub.node.is_alone else down_nodes.exit_file(hub, job)
    # On the loop's next turn: while the job's end is being written, and before another can begin.
    soon = partial(asyncio.get_running_loop().call_later, 0)
    with usual_folders(folder, args["job"], soon):
        async with log_files.capped(logs, attempt.log_path):
            yield Order(["bash", str(logs / "job")], env, folder, copy, log_files.streams(logs))


async def _simulate(attempt: Attempt) -> Outcome:
    args, clock = attempt.args, attempt.machine.clock
    end = (attempt.job.started or 0) + args["seconds"]
    while not attempt.stop.done() and (left := end - clock()) > 0:
        await asyncio.wait([attempt.stop], timeout=min(left, 1))
    if attempt.stop.done():
        return attempt.stop.result()
    result = {"outputs": args["outputs"]}
    if args["fails"]:
        return Outcome(Cause.FAILED, result, error="Its failure was simulated.")
    return Outcome(Cause.SUCCEEDED, result)


def _as_its_task(job: Job) -> Caller:
    return Caller(f"{job.owner}//{args_of(job)['id']}", job.role, scope=job.owner)


def script_type(hub: Parts) -> partial[JobType]:
    """What the job types that run a task's script have in common."""
    last_word, rejoin = partial(down_nodes.last_word, hub), partial(_rejoin, hub)
    return partial(
        JobType, internal=True, last_word=last_word, rejoin=rejoin, calls_as=_as_its_task
    )


def job_types(hub: Parts) -> list[JobType]:
    simulated = "A simulated or skipped task."
    return [
        script_type(hub)(SCRIPT, "One try of a task.", partial(_run_here, hub)),
        JobType(SIMULATED, simulated, _simulate, holds_slot=False, internal=True),
    ]
