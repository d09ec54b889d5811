"""Running one handler."""

import os
from pathlib import Path

from tockwork_server.errors import Invalid, quoted
from tockwork_server.parts import Parts
from tockwork_tasks.workflow.engine.rows import RunRow
from tockwork_tasks.workflow.environment import folder_variables, name_variables
from tockwork_tasks.workflow.events import shell, templates, values
from tockwork_tasks.workflow.events.outbox import Payload
from tockwork_tasks.workflow.reader.rendered import CYLC_VERSION
from tockwork_tasks.workflow.running import folders


async def run_handler(hub: Parts, row: RunRow, what: Payload) -> str | None:
    """Gives what went wrong, if anything did."""
    found, folder = what["values"] | values.of_node(hub), hub.home.root / row.folder
    if unknown := [name for name in templates.names_in(what["command"]) if name not in found]:
        return f"{quoted(unknown[0])} is not a template variable."
    try:
        command, env = shell.command(what["command"], found)
        await folders.prepare(hub, row.id, folder, row.version)
        env |= what["env"] | _environment(hub, row, folder)
        status, _, errors = await hub.commands.execute(["bash", "-c", command], env, folder)
    except Invalid as error:
        return error.message
    except OSError as error:
        return f"It could not be started: {error.strerror}."
    if status is None:
        return "It ran past the process pool timeout, and was killed."
    last_words = folders.last_words(errors, folder)
    return f"It exited with status {status}. {last_words}".strip() if status else None


def _environment(hub: Parts, row: RunRow, folder: Path) -> dict[str, str]:
    def path(*parts: object) -> str:
        return os.pathsep.join(str(part) for part in parts if part)

    own = hub.job_environment.get
    bins = (folder / "share/bin", folder / "bin", folder / ".tockwork/bin")
    return {
        "PATH": path(*bins, own("PATH", os.defpath)),
        "PYTHONPATH": path(folder / "lib/python", own("CYLC_PYTHONPATH"), own("PYTHONPATH")),
        "TOCKWORK_HOME": str(hub.home.root),
        "CYLC_VERSION": CYLC_VERSION,
        **name_variables(row.name),
        "CYLC_WORKFLOW_INITIAL_CYCLE_POINT": row.initial,
        **folder_variables(folder),
    }
