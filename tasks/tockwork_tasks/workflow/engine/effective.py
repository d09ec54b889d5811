"""The settings with which an instance runs, and the job that they make of one try."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

from tockwork_server.jobs.model import Job
from tockwork_tasks.workflow.definition.model import Outputs
from tockwork_tasks.workflow.definition.names import FAILED, STANDARD_OUTPUTS, SUCCEEDED
from tockwork_tasks.workflow.definition.outputs import overridden_outputs
from tockwork_tasks.workflow.definition.platforms import BACKGROUND
from tockwork_tasks.workflow.definition.settings import Layer, TaskSettings
from tockwork_tasks.workflow.engine import broadcasts, destination, triggers
from tockwork_tasks.workflow.engine.access import access_to
from tockwork_tasks.workflow.engine.rows import RunRow, TaskRow
from tockwork_tasks.workflow.engine.run import RunView
from tockwork_tasks.workflow.engine.try_job import TryArgs, TryHandle, args_of
from tockwork_tasks.workflow.job_file.context import (
    REMOTE_SHIM,
    SHIM,
    JobContext,
    RunContext,
)
from tockwork_tasks.workflow.job_file.text import job_file, starts_later
from tockwork_tasks.workflow.reader.overrides import tree_of
from tockwork_tasks.workflow.reader.site_settings import RUNNERS

SCRIPT, SIMULATED = "workflow.script", "workflow.pretence"  # the job types of tasks
HOSTED_SCRIPT = "workflow.hosted_script"
# By job runner. A job in the background is handed over only to a remote host.
HANDED_OVER = {it: f"workflow.{it}_script" for it in RUNNERS} | {BACKGROUND: "workflow.ssh_script"}
ASK_PLATFORM = "workflow.ask_platform"  # its result is the `answer` for the try's real job
SCRIPTS = (SCRIPT, HOSTED_SCRIPT, *HANDED_OVER.values())
PASSED_OVER = "passed_over"  # in a job's result: hosts that could not take it

_UTC_MODE = ("scheduler", "UTC mode")


class Try(NamedTuple):
    spec: dict[str, Any]  # as job.submit takes it
    handle: TryHandle | None = None


def settings_of(run: RunView, point: int, name: str) -> TaskSettings:
    """The one source of an instance's effective settings. Each try asks anew."""
    settings = run.flow.definition.runtime.settings(name)
    if run.row.oldest_broadcast is None:
        return settings
    return settings.overridden(broadcasts.layers(run, point, name))


def outputs_of(run: RunView, task: TaskRow) -> Outputs:
    """For an instance whose task is in the graph."""
    defined = run.flow.tasks[task.name].outputs
    if run.row.oldest_broadcast is None:
        return defined
    return overridden_outputs(task.name, defined, settings_of(run, task.point, task.name))


def job_of(
    run: RunView,
    task: TaskRow,
    settings: TaskSettings,
    answer: str | None = None,
    passed_over: Sequence[str] = (),
) -> Try:
    """The one place that turns a try into a job. It raises Invalid if it cannot be submitted."""
    about = {"workflow": run.row.name, "id": task.id}
    if run.row.mode == "simulation":
        return Try({"command": SIMULATED, "args": about | _simulated(run, task, settings)})
    if run.row.mode == "dummy":
        settings = _dummy(run, task, settings)
    if "skip" in (run.row.mode, settings.value("run mode")):
        return Try({"command": SIMULATED, "args": about | _skipped(run, task, settings)})
    options = {"timeout": settings.value("execution time limit") or None}
    if job_type := settings.job_type(task.cycle):
        return Try({**job_type._asdict(), **options})
    if settings.literals():  # as every variable of an operator's is
        broadcasts.require_still_open(run, task.point, task.name)
    row = run.row
    args = TryArgs(
        workflow=row.name, id=task.id, run=task.run, version=row.version, folder=str(row.folder)
    )
    node = run.hub.node.to_ask_for(run.row.node)
    if answer is None and (written := destination.command_to_ask(settings)):
        return Try(
            {
                "command": ASK_PLATFORM,
                "args": args | {"platform": written},
                "node": node,
                "transfer": False,
            }
        )
    platform, host, remote_hosts = destination.of(run, task, settings, answer, passed_over)
    system = run.hub.spools[platform.runner].system
    access = (
        access_to(platform, remote_hosts, settings) if remote_hosts or system.is_batch else None
    )
    is_apart = access and remote_hosts and not access.shares_run_folder
    context = JobContext(
        _context_of(run, remote_folder(run.row.name, run.folder) if is_apart else run.folder),
        point=task.cycle,
        task=task.name,
        lineage=run.flow.definition.runtime.lineage(task.name),
        submit_number=task.submits,
        try_number=task.tries,
        shim=REMOTE_SHIM if remote_hosts else SHIM,
        id_variable=system.id_variable,
        global_init_script=platform.section.value("global init-script") or "",
        literals=triggers.variables(run, task),
    )
    args["job"], args["platform"] = context.job, platform.name
    choice = {"host": host, "answer": answer, "passed_over": passed_over}
    args |= cast(TryArgs, {key: value for key, value in choice.items() if value})
    if starts_later(context, settings):
        args["starts_later"] = True
    spec = {"command": HOSTED_SCRIPT if host else SCRIPT, "args": args, "node": host or node}
    handle = TryHandle(job_file=job_file(context, settings))
    if access:
        spec["command"], handle["access"] = HANDED_OVER[platform.runner], access._asdict()
        directives = platform.directives | settings.section("directives")
        handle["sbatch"] = system.options(directives, f"{task.name}.{task.cycle}.{run.row.name}")
        if system.has_time_limit(handle["sbatch"]):
            options["timeout"] = None  # as in Cylc, the directive wins
    return Try(spec | options | {"transfer": False}, handle)


def remote_folder(workflow: str, run_folder: Path) -> Path:
    """Of a run, on a host that shares no files with the Hub."""
    return Path("~/cylc-run", workflow, run_folder.name)


def follows_run(job: Job, row: RunRow) -> bool:
    """Whether the job asks for its node only because the run is there."""
    is_ours = job.command in (*SCRIPTS, ASK_PLATFORM)
    return is_ours and "host" not in args_of(job) and job.only_on == row.node


def _context_of(run: RunView, folder: Path) -> RunContext:
    flow = run.flow
    final, own_utc = flow.cycling.final, flow.definition.tree.value(*_UTC_MODE)
    return RunContext(
        workflow=run.row.name,
        uuid=run.row.uuid,
        folder=str(folder),
        cycling_mode=flow.cycling.mode,
        initial_point=run.row.initial,
        final_point=None if final is None else flow.spell(final),
        utc_mode=bool(run.site.tree.value(*_UTC_MODE) if own_utc is None else own_utc),
        rose_environment=tuple(flow.rose_environment.items()),
    )


def _simulated(run: RunView, task: TaskRow, settings: TaskSettings) -> dict[str, Any]:
    limit, speedup = (
        settings.value("execution time limit"),
        settings.value("simulation", "speedup factor"),
    )
    usual = settings.value("simulation", "default run length")
    points = settings.value("simulation", "fail cycle points") or ()
    fails = "all" in points or task.point in map(run.flow.cycling.parse, points)
    if task.submits > 1 and settings.value("simulation", "fail try 1 only"):
        fails = False
    return {
        "seconds": limit / speedup if limit and speedup else usual,
        "outputs": list(settings.section("outputs")),
        "fails": fails,
    }


def _dummy(run: RunView, task: TaskRow, settings: TaskSettings) -> TaskSettings:
    """Only a script that acts out the simulation, so that nothing of the task's own runs."""
    simulated = _simulated(run, task, settings)
    messages = (shlex.quote(text) for text in settings.section("outputs").values())
    lines = [
        f"sleep {max(simulated['seconds'], 0):f}",
        *(f'cylc message -- "$CYLC_WORKFLOW_ID" "$CYLC_TASK_JOB" {text}' for text in messages),
        f"exit {int(simulated['fails'])}",
    ]
    script = tree_of(("script",), "\n".join(lines), literal=False)
    return TaskSettings((Layer("dummy mode", script),), settings.parameters)


def _skipped(run: RunView, task: TaskRow, settings: TaskSettings) -> dict[str, Any]:
    *custom, ending = skipped_outputs(run, task, settings)
    return {"seconds": 0, "outputs": custom, "fails": ending == FAILED}


def skipped_outputs(run: RunView, task: TaskRow, settings: TaskSettings) -> list[str]:
    """What the instance completes in skip mode: its custom outputs, then succeeded or failed."""
    chosen = settings.value("skip", "outputs") or ()
    ending = FAILED if FAILED in chosen else SUCCEEDED
    custom = [output for output in chosen if output not in STANDARD_OUTPUTS]
    required = [] if chosen else outputs_of(run, task).required(ending)
    return [*custom, *required, ending]
