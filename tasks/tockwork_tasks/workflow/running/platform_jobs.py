"""The job types of a task that runs elsewhere, or whose platform a command names."""

import asyncio
import shlex
from dataclasses import replace
from functools import partial
from pathlib import Path

from tockwork_server.errors import quoted
from tockwork_server.jobs.model import Cause, Job, Outcome
from tockwork_server.parts import Parts
from tockwork_server.runners.attempt import Attempt
from tockwork_server.runners.job_type import JobType
from tockwork_server.runners.spool.program import Program
from tockwork_server.runners.spool.runner import SpoolRunner
from tockwork_server.runners.transport.host import Host, Unreachable
from tockwork_tasks.workflow.engine import messages
from tockwork_tasks.workflow.engine.access import PlatformAccess
from tockwork_tasks.workflow.engine.effective import (
    ASK_PLATFORM,
    HANDED_OVER,
    HOSTED_SCRIPT,
    PASSED_OVER,
    remote_folder,
)
from tockwork_tasks.workflow.engine.try_job import args_of, handle_of
from tockwork_tasks.workflow.environment import folder_variables, name_variables
from tockwork_tasks.workflow.hosts import down_nodes
from tockwork_tasks.workflow.job_file import log_files
from tockwork_tasks.workflow.running import folders, remote_folders
from tockwork_tasks.workflow.running.job_types import (
    close_try,
    prepared_script,
    run_script,
    script_type,
)
from tockwork_tasks.workflow.running.remote_cleaner import RemoteInstall

# It ends by becoming the job, so a batch system's signals reach that.
_WITH_COPIES = """copy() { trap '' TERM HUP INT USR1 USR2; exec tee -a "$1" /dev/null; }
exec "${@:3}" > >(copy "$1") 2> >(copy "$2" >&2)"""


async def _run_on_host(hub: Parts, attempt: Attempt) -> Outcome:
    job = attempt.job
    if refusal := _without_run_folder(hub, attempt):
        return refusal
    async with prepared_script(hub, attempt) as script:
        await hub.store.insist(lambda tx: hub.jobs.begin(tx, job, job.started or 0))
        return await run_script(hub, attempt, script)


async def _hand_over(hub: Parts, runner: SpoolRunner, attempt: Attempt) -> Outcome:
    job = attempt.job
    if refusal := _without_run_folder(hub, attempt):
        return refusal
    handle = handle_of(job)
    access, options = PlatformAccess.of_handle(handle), handle.get("sbatch", ())
    async with prepared_script(hub, attempt, runner.system.setting) as script:

        async def prepare(host: Host, folder: str) -> Program:
            if access.hosts:
                return replace(
                    await _remote_program(hub, job, access, host, folder), options=options
                )
            argv, exit_copy = _with_copies(script.stream_copies[0].parent), script.exit_copy
            copy = str(exit_copy) if exit_copy else None
            return Program(argv, script.env, str(script.cwd), options, exit_copy=copy)

        try:
            outcome = await runner.submit(attempt, access.route, prepare)
        except Unreachable as trouble:
            tried = [*args_of(job).get("passed_over", ()), *access.hosts]
            return Outcome(Cause.FAILED, {PASSED_OVER: tried}, error=str(trouble))
        return await close_try(hub, attempt, outcome)


async def _remote_program(
    hub: Parts, job: Job, access: PlatformAccess, host: Host, folder: str
) -> Program:
    """Puts the workflow's files and the job file in place."""
    args = args_of(job)
    here, logs_here = hub.home.root / args["folder"], messages.log_folder(hub.home, job)
    there = here
    if access.shares_run_folder:
        await remote_folders.require_shared(host, here)
    else:
        there = Path(host.expanded(str(remote_folder(args["workflow"], here))))
        script = f"[[ ! -e {shlex.quote(folder)}/submission ]] || exit 0\n"
        script += log_files.beginning(logs_here, f"log/job/{args['job']}")
        run, folder_here, hosts = args["run"], args["folder"], access.route.addresses
        install = RemoteInstall(run, folder_here, access.install_target, str(there), hosts)
        await remote_folders.run_in(hub, host, install, script)
    logs = there / "log/job" / args["job"]
    env = {"TOCKWORK_MESSAGES": f"{folder}/messages"}
    copies = {f"{folder}/messages": messages.path_of(hub.home, job)}
    near = () if access.shares_run_folder else log_files.streams(logs_here)
    streams = {str(logs / each.name): each for each in near}
    if access.retrieves_logs:
        copies |= streams
        for each in near:
            each.touch()  # also if the job prints nothing
    return Program(_with_copies(logs), env, str(there), copies=copies, streams=list(streams))


def _with_copies(logs: Path) -> list[str]:
    streams = map(str, log_files.streams(logs))
    return ["bash", "-c", _WITH_COPIES, "bash", *streams, "bash", str(logs / "job")]


async def _listen(hub: Parts, attempt: Attempt) -> None:
    """Another machine seldom reaches the Hub, so `cylc message` may only have written its file."""
    job, heard = attempt.job, 0
    while True:
        await asyncio.sleep(down_nodes.EVERY)
        if (size := down_nodes.said(hub, job)) != heard:
            await hub.store.insist(partial(down_nodes.hear, hub, job))
            heard = size


def _without_run_folder(hub: Parts, attempt: Attempt) -> Outcome | None:
    args = args_of(attempt.job)
    if "host" not in args or Path(hub.home.root, folders.marker_of(Path(args["folder"]))).exists():
        return None
    error = (
        f"The node {hub.node.name!r}, a host of the platform {quoted(args['platform'])}, does "
        "not see the workflow's run folder. Mount that there at the same path, or take the node "
        "out of the platform's 'hosts'."
    )
    return Outcome(
        Cause.FAILED, {PASSED_OVER: [*args.get("passed_over", ()), args["host"]]}, error=error
    )


async def _ask_platform(hub: Parts, attempt: Attempt) -> Outcome:
    args = args_of(attempt.job)
    folder, written = hub.home.root / args["folder"], args["platform"]
    await folders.prepare(hub, args["run"], folder, args["version"])
    script = f'PATH="$PWD/bin:$PATH"; name="{written}" && echo "$name"'
    env = name_variables(args["workflow"]) | folder_variables(folder)
    status, output, errors = await hub.commands.execute(["bash", "-c", script], env, folder)
    if attempt.stop.done():
        return attempt.stop.result()
    if status == 0 and output.strip():
        return Outcome(Cause.SUCCEEDED, output.strip())
    causes = {None: "ran past 'process pool timeout'", 0: "printed nothing"}
    cause = causes.get(status, f"exited with status {status}")
    error = f"The command for its platform {cause}. {errors.strip()[-500:]}"
    return Outcome(Cause.FAILED, error=error.strip())


def platform_job_types(hub: Parts) -> list[JobType]:
    script = partial(script_type(hub), begins_later=True)

    def handed_over(runner: SpoolRunner) -> JobType:
        name, description = HANDED_OVER[runner.system.setting], f"A try through {runner.name}."
        run, listen = partial(_hand_over, hub, runner), partial(_listen, hub)
        return script(name, description, run, listen=listen, holds_slot=False, runner=runner.name)

    return [
        script(HOSTED_SCRIPT, "A try on a given node.", partial(_run_on_host, hub)),
        *map(handed_over, hub.spools.values()),
        JobType(
            ASK_PLATFORM,
            "Find a try's platform.",
            partial(_ask_platform, hub),
            holds_slot=False,
            code=("platform",),
            internal=True,
        ),
    ]
