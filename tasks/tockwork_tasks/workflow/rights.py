"""Who may see, replace or delete what is stored of a workflow."""

from collections.abc import Iterable

from tockwork_server.parts import Parts
from tockwork_server.roles import Caller
from tockwork_server.store.transaction import Reader
from tockwork_tasks.stored_work import guarding_role, require_to_replace
from tockwork_tasks.workflow import versions
from tockwork_tasks.workflow.definition.definition import Definition
from tockwork_tasks.workflow.definition.from_json import define_json
from tockwork_tasks.workflow.definition.overridable import visible_to, why_closed
from tockwork_tasks.workflow.definition.role import needed_role
from tockwork_tasks.workflow.definition.settings import ARGS, TaskSettings
from tockwork_tasks.workflow.engine import broadcasts
from tockwork_tasks.workflow.engine.rows import RunRow
from tockwork_tasks.workflow.engine.run import RunView
from tockwork_tasks.workflow.reader.tree import SettingPath


def role_of_version(hub: Parts, db: Reader, version: str) -> str:
    """As `guarding_role`. It reads a JSON definition anew, so ask only if the caller is no admin."""
    stored = versions.stored(db, version)
    if stored.definition is None or versions.has_files(db, version):
        return "admin"
    definition = define_json(stored.definition, now=db.now)
    return str(stored.role) if _is_private(hub, definition) else "read"


def role_of_setting(run: RunView, settings: TaskSettings, path: SettingPath, text: str) -> str:
    """The least role that may see the value of one of a task's settings."""
    if path == (ARGS,) and (job := settings.job_type("")):
        return guarding_role(run.hub, run.flow.author.role, *job)
    return visible_to(run.flow.definition, path, text)


def require_to_store_again(
    hub: Parts, db: Reader, caller: Caller, runs: Iterable[RunRow], what: str
) -> None:
    """The definitions of these runs, and the broadcasts that an admin laid over them."""
    if caller.may("admin"):
        return
    listed = list(runs)
    for version in {version for row in listed for version in (row.version, row.latest)}:
        require_to_replace(caller, role_of_version(hub, db, version), what)
    for run in (RunView(hub, db, row) for row in listed if row.oldest_broadcast is not None):
        for each in broadcasts.find(run):
            if why_closed(run.flow.definition, each.path, each.value):
                require_to_replace(caller, each.role, f"{what}, with its broadcasts,")


def _is_private(hub: Parts, definition: Definition) -> bool:
    jobs = (definition.runtime.settings(name).job_type("") for name in definition.tasks)
    has_private_job = any(guarding_role(hub, "admin", *job) == "admin" for job in jobs if job)
    return has_private_job or needed_role(definition, lambda _: "operate").role == "admin"
