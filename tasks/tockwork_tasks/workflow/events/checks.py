"""What validation says of handlers, footers and the names of task events."""

from collections.abc import Collection, Iterator, Mapping

from tockwork_server.errors import did_you_mean, quoted
from tockwork_tasks.workflow.definition.faults import Warnings
from tockwork_tasks.workflow.definition.model import TaskDef
from tockwork_tasks.workflow.definition.runtime import Runtime
from tockwork_tasks.workflow.events import templates
from tockwork_tasks.workflow.reader.flow_settings import TASK_EVENT_NAMES
from tockwork_tasks.workflow.reader.tree import Section, Setting


def check_events(
    tree: Section, tasks: Mapping[str, TaskDef], runtime: Runtime, warnings: Warnings
) -> None:
    _check_scheduler(tree, tree)
    if not any("events" in each.sections for each in tree.section("runtime").sections.values()):
        return
    outputs = {output for task in tasks.values() for output in task.outputs.messages}
    known, checked = {*TASK_EVENT_NAMES, *outputs}, set()
    for name in tasks:
        settings = runtime.settings(name)
        keys = frozenset(settings.section("meta"))
        for key in settings.section("events"):
            if (setting := settings.setting("events", key)) and (id(setting), keys) not in checked:
                checked.add((id(setting), keys))
                if key.endswith("handlers"):
                    _check_fields(setting, _task_names(tree, keys))
                elif key.endswith("events"):
                    _warn_of_unknown_events(setting, known, warnings)


def check_site_events(site: Section, tree: Section, runtime: Runtime) -> None:
    """The site's handlers may use `[meta]` keys, which only a workflow can tell."""
    _check_scheduler(site, tree)
    for setting in _handlers(site.section("task events")):
        keys = {key for name in runtime.names() for key in runtime.settings(name).section("meta")}
        _check_fields(setting, _task_names(tree, keys))


def _check_scheduler(holder: Section, tree: Section) -> None:
    known = {*templates.WORKFLOW_NAMES, *templates.of_meta(tree.section("meta").settings)}
    for setting in _handlers(holder.section("scheduler", "events")):
        _check_fields(setting, known)
    if footer := holder.setting("scheduler", "mail", "footer"):
        _check_fields(footer, known)


def _handlers(events: Section) -> Iterator[Setting]:
    return (setting for key, setting in events.settings.items() if key.endswith("handlers"))


def _task_names(tree: Section, meta_keys: Collection[str]) -> set[str]:
    of_workflow = templates.of_meta(tree.section("meta").settings, "workflow_")
    return {*templates.TASK_NAMES, *templates.of_meta({}), *meta_keys, *of_workflow}


def _check_fields(setting: Setting, known: Collection[str]) -> None:
    for text in [setting.value] if isinstance(setting.value, str) else setting.value or ():
        for name in templates.names_in(text):
            if name not in known:
                hint = did_you_mean(name, known) or " Define it in [meta], or write %% for a %."
                raise setting.place.invalid(f"{quoted(name)} is not a template variable.{hint}")


def _warn_of_unknown_events(setting: Setting, known: set[str], warnings: Warnings) -> None:
    for name in [each for each in setting.value or () if each not in known][:10]:
        hint = did_you_mean(name, known)
        warnings.warn(setting.place, f"{quoted(name)} is no task event or custom output.{hint}")
