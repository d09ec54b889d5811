"""The job types of a task that runs on another host or in Slurm, or whose platform a command names."""

import asyncio
from functools import partial
from pathlib import Path

from tockwork_server.errors import quoted
from tockwork_server.jobs.model import Cause, Outcome
from tockwork_server.parts import Parts
from tockwork_server.runners.attempt import Attempt
from tockwork_server.runners.job_type import JobType
from tockwork_tasks.workflow.definition.platforms import SLURM
from tockwork_tasks.workflow.engine.effective import (
    ASK_PLATFORM,
    HOSTED_SCRIPT,
    PASSED_OVER,
    SLURM_SCRIPT,
)
from tockwork_tasks.workflow.environment import folder_variables, name_variables
from tockwork_tasks.workflow.hosts import lookout
from tockwork_tasks.workflow.job_file import log_files
from tockwork_tasks.workflow.running import folders
from tockwork_tasks.workflow.running.job_types import prepared_script, run_script

# It ends by becoming the job, so Slurm's signals reach that.
_WITH_COPIES = """copy() { trap '' TERM HUP INT USR1 USR2; exec tee -a "$1" /dev/null; }
exec "${@:3}" > >(copy "$1") 2> >(copy "$2" >&2)"""


async def _run_on_host(hub: Parts, attempt: Attempt) -> Outcome:
    job = attempt.job
    if refusal := _without_run_folder(hub, attempt):
        return refusal
    async with prepared_script(hub, attempt) as script:
        await hub.store.insist(lambda tx: hub.jobs.begin(tx, job, job.started or 0))
        return await run_script(hub, attempt, script)


async def _run_in_slurm(hub: Parts, attempt: Attempt) -> Outcome:
    if refusal := _without_run_folder(hub, attempt):
        return refusal
    async with prepared_script(hub, attempt, SLURM) as (argv, env, cwd, exit_copy, streams):
        argv = ["bash", "-c", _WITH_COPIES, "bash", *map(str, streams), *argv]
        options = attempt.job.handle["sbatch"]
        outcome = await hub.slurm.submit(attempt, options, argv, env, cwd, exit_copy)
        log_files.end(streams[0].parent, outcome, hub.clock())
        return outcome


async def _listen(hub: Parts, attempt: Attempt) -> None:
    """A compute node seldom reaches the Hub, so `cylc message` may only have written its file."""
    job, heard = attempt.job, 0
    while True:
        await asyncio.sleep(lookout.EVERY)
        if (size := lookout.said(hub, job)) != heard:
            await hub.store.insist(partial(lookout.hear, hub, job))
            heard = size


def _without_run_folder(hub: Parts, attempt: Attempt) -> Outcome | None:
    args = attempt.job.args
    if "host" not in args or Path(hub.home.root, folders.marker_of(Path(args["folder"]))).exists():
        return None
    error = (
        f"The node {hub.node.name!r}, a host of the platform {quoted(args['platform'])}, does "
        "not see the workflow's run folder. Mount that there at the same path, or take the node "
        "out of the platform's 'hosts'."
    )
    return Outcome(
        Cause.FAILED, {PASSED_OVER: [*args.get(PASSED_OVER, ()), args["host"]]}, error=error
    )


async def _ask_platform(hub: Parts, attempt: Attempt) -> Outcome:
    args = attempt.job.args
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
    internal = partial(JobType, internal=True)
    script = partial(internal, last_word=partial(lookout.last_word, hub), begins_later=True)
    return [
        script(HOSTED_SCRIPT, "A try on a given node.", partial(_run_on_host, hub)),
        script(
            SLURM_SCRIPT,
            "A try in Slurm.",
            partial(_run_in_slurm, hub),
            listen=partial(_listen, hub),
            holds_slot=False,
            runner=hub.slurm.name,
        ),
        internal(
            ASK_PLATFORM,
            "Find a try's platform.",
            partial(_ask_platform, hub),
            holds_slot=False,
            code=("platform",),
        ),
    ]
