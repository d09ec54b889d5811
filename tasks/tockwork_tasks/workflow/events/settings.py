"""The settings that concern events: the workflow's own, or else the site's."""

from typing import Any

from tockwork_tasks.workflow.engine import effective
from tockwork_tasks.workflow.engine.rows import TaskRow
from tockwork_tasks.workflow.engine.run import RunView
from tockwork_tasks.workflow.reader.tree import Section
from tockwork_tasks.workflow.running import site


def of_workflow(run: RunView, section: str, key: str) -> Any:
    """A setting of `[scheduler][events]` or `[scheduler][mail]`."""
    own = tree_of(run).value("scheduler", section, key)
    return site.value(run.site, "scheduler", section, key) if own is None else own


def of_task(run: RunView, task: TaskRow, key: str) -> Any:
    """A setting of the task's `[events]`. Asking takes no query."""
    own = effective.settings_of(run, task.point, task.name).setting("events", key)
    return (run.row.task_events or {}).get(key) if own is None or own.value is None else own.value


def of_site_for_tasks(run: RunView) -> dict[str, Any] | None:
    """The site's `[task events]`, which a run copies so that it need not ask for each task."""
    section = run.site.tree.section("task events")
    return {key: each.value for key, each in section.settings.items()} or None


def tree_of(run: RunView) -> Section:
    """A run that a fatal error ends may have no definition to ask."""
    return Section(run.site.tree.place) if run.is_broken else run.flow.definition.tree
