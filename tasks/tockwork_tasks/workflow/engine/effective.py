"""The settings with which an instance runs, and the job that they make of one try."""

from typing import Any, NamedTuple

from tockwork_server.errors import Invalid, quoted
from tockwork_server.jobs.model import Job
from tockwork_tasks.workflow.definition.names import FAILED, STANDARD_OUTPUTS, SUCCEEDED
from tockwork_tasks.workflow.definition.settings import Settings
from tockwork_tasks.workflow.engine import broadcasts, triggers
from tockwork_tasks.workflow.engine.rows import RunRow, TaskRow
from tockwork_tasks.workflow.engine.run import RunView
from tockwork_tasks.workflow.job_file.context import JobContext
from tockwork_tasks.workflow.job_file.text import job_file

SCRIPT, PRETENCE = "workflow.script", "workflow.pretence"  # the job types of tasks


class Try(NamedTuple):
    spec: dict[str, Any]  # as job.submit takes it
    handle: dict[str, Any] | None = None  # for the runner of a script; no caller sees it


def settings_of(run: RunView, point: int, name: str) -> Settings:
    """The one source of an instance's effective settings. Each try asks anew."""
    settings = run.flow.definition.runtime.settings(name)
    if run.row.oldest_broadcast is None:
        return settings
    return settings.overridden(broadcasts.layers(run, point, name))


def job_of(run: RunView, task: TaskRow, settings: Settings) -> Try:
    """The one place that turns a try into a job. It raises Invalid if it cannot be submitted."""
    about = {"workflow": run.row.name, "id": task.id}
    if run.row.mode == "simulation":
        return Try({"command": PRETENCE, "args": about | _simulated(run, task, settings)})
    if "skip" in (run.row.mode, settings.value("run mode")):
        return Try({"command": PRETENCE, "args": about | _skipped(run, task, settings)})
    options = {"timeout": settings.value("execution time limit") or None}
    if job_type := settings.job_type(task.cycle):
        return Try({**job_type._asdict(), **options})
    platform = settings.value("platform") or "localhost"
    if platform != "localhost":
        raise Invalid(f"No platform is named {quoted(platform)}. The known one is localhost.")
    context = context_of(run, task)
    args = about | {"run": task.run, "version": run.row.version}
    args |= {"folder": str(run.row.folder), "job": context.job}
    # The nodes of one base folder take turns, so there any of them will do.
    node = None if run.hub.store.database.is_sqlite else run.row.node
    spec = {"command": SCRIPT, "args": args, "node": node, "transfer": False, **options}
    return Try(spec, {"job_file": job_file(context, settings)})


def follows_run(job: Job, row: RunRow) -> bool:
    """Whether the job asks for its node only because the run is there."""
    return job.command == SCRIPT and job.only_on == row.node


def context_of(run: RunView, task: TaskRow) -> JobContext:
    flow = run.flow
    final = flow.cycling.final
    return JobContext(
        workflow=run.row.name,
        uuid=run.row.uuid,
        run_folder=run.folder,
        shim_folder=run.folder / ".tockwork/bin",
        cycling_mode=flow.cycling.mode,
        initial_point=run.row.initial,
        final_point=None if final is None else flow.spell(final),
        point=task.cycle,
        task=task.name,
        lineage=flow.definition.runtime.lineage(task.name),
        submit_number=task.submits,
        try_number=task.tries,
        utc_mode=bool(flow.definition.tree.value("scheduler", "UTC mode")),
        rose_environment=flow.rose_environment,
        literals=triggers.variables(run, task),
    )


def _simulated(run: RunView, task: TaskRow, settings: Settings) -> dict[str, Any]:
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
        "outputs": list(run.flow.tasks[task.name].outputs.messages),
        "fails": fails,
    }


def _skipped(run: RunView, task: TaskRow, settings: Settings) -> dict[str, Any]:
    chosen = settings.value("skip", "outputs") or ()
    ending = FAILED if FAILED in chosen else SUCCEEDED
    custom = [output for output in chosen if output not in STANDARD_OUTPUTS]
    required = [] if chosen else run.flow.tasks[task.name].outputs.required(ending)
    return {"seconds": 0, "outputs": custom + required, "fails": ending == FAILED}
