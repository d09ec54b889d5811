"""The values of an event's template variables."""

from typing import Any
from urllib.parse import urlsplit

from tockwork_server.jobs import queries as job_table
from tockwork_server.parts import Parts
from tockwork_server.times import iso
from tockwork_tasks.workflow.definition.platforms import BACKGROUND, LOCALHOST
from tockwork_tasks.workflow.definition.settings import TaskSettings
from tockwork_tasks.workflow.engine.effective import SCRIPTS
from tockwork_tasks.workflow.engine.rows import RunEvent, TaskRow
from tockwork_tasks.workflow.engine.run import RunView
from tockwork_tasks.workflow.engine.try_job import args_of
from tockwork_tasks.workflow.environment import user_name
from tockwork_tasks.workflow.events import settings, templates


def of_workflow_event(run: RunView, what: RunEvent) -> dict[str, str]:
    return _with_old_names(templates.of_meta(_meta(run)) | _common(run, what))


def of_task_event(run: RunView, what: RunEvent, task: TaskRow, its: TaskSettings) -> dict[str, str]:
    meta = templates.of_meta(its.section("meta"))
    job = job_table.find(run.db, what.job) if what.job else None
    used = args_of(job)["platform"] if job and job.command in SCRIPTS else None
    runners = {each.name: setting for setting, each in run.hub.spools.items()}
    own = {
        "id": task.id,
        "name": task.name,
        "point": task.cycle,
        "submit_num": what.submits,
        "try_num": what.tries,
        "task_url": _url(run, meta["URL"], task=task.name),
        "job_id": (job and job.external_id) or what.job,
        "job_runner_name": runners[job.runner] if job and job.runner else BACKGROUND,
        "platform_name": used or its.value("platform") or LOCALHOST,
        "submit_time": job and iso(job.created),
        "start_time": iso(job.started) if job and job.has_begun else None,
        "finish_time": job and iso(job.ended),
    }
    texts = {key: "" if value is None else str(value) for key, value in own.items()}
    of_workflow = templates.of_meta(_meta(run), "workflow_")
    return _with_old_names(meta | of_workflow | _common(run, what) | texts)


def of_node(hub: Parts) -> dict[str, str]:
    """Those that depend on where the handler runs, so they are filled in last."""
    port = urlsplit(hub.node.url or "").port
    return {"host": hub.node.name, "port": str(port or ""), "owner": user_name()}


def _common(run: RunView, what: RunEvent) -> dict[str, str]:
    return {
        "event": what.event,
        "message": what.message,
        "workflow": run.row.name,
        "uuid": run.row.uuid,
        "workflow_url": _url(run, _meta(run).get("URL") or ""),
    }


def _meta(run: RunView) -> dict[str, Any]:
    return {key: each.value for key, each in settings.tree_of(run).section("meta").settings.items()}


def _url(run: RunView, template: str, **more: str) -> str:
    """A URL's own % escapes stay as they are."""
    for name, value in {"workflow": run.row.name, **more}.items():
        template = template.replace(f"%({name})s", value).replace(f"%({name}_name)s", value)
    return template


def _with_old_names(found: dict[str, str]) -> dict[str, str]:
    return found | {old: found[new] for old, new in templates.CYLC_7_NAMES.items() if new in found}
