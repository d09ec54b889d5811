"""An edit of the definition in a run folder, which a reload or a restart takes as a new version."""

import asyncio
import uuid
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tockwork_server.errors import Conflict, Invalid, first_few
from tockwork_server.parts import Parts
from tockwork_server.roles import Caller
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.workflow import versions
from tockwork_tasks.workflow.engine import queries
from tockwork_tasks.workflow.engine.flow import Flow
from tockwork_tasks.workflow.engine.rows import RunRow
from tockwork_tasks.workflow.events.checks import check_site_events
from tockwork_tasks.workflow.reader.bundle import FLOW_FILE, Bundle
from tockwork_tasks.workflow.reader.check import Checked
from tockwork_tasks.workflow.reader.folder import read_run_folder
from tockwork_tasks.workflow.reader.rendered import Rendered
from tockwork_tasks.workflow.reader.rose import ROSE_FILE
from tockwork_tasks.workflow.reader.template_context import render_flow
from tockwork_tasks.workflow.running import folders, site


class FolderEdit(NamedTuple):
    of: str  # the version that was edited
    flow: Flow
    bundle: Bundle
    row: versions.Version


async def find(hub: Parts, row: RunRow) -> FolderEdit | None:
    """The edited version has the variables and the rights of the one in force."""
    folder = hub.home.root / row.folder
    if folders.version_in(folder) != row.version:
        return None
    stored, bundle = await hub.store.read(partial(_version, row.version))
    if not stored.rendered or not (edited := await asyncio.to_thread(_edited, folder, bundle)):
        return None
    if row.latest != row.version:
        newer, put = await hub.store.read(partial(_version, row.latest))
        sources = _sources(Rendered.from_json(stored.rendered))
        lost = [path for path in edited if path in sources and _differs(folder, path, put)]
        _refuse_both([str(folder / path) for path in lost], newer.author)
        return None
    now = row.anchor or hub.clock()
    args = (folder, stored, bundle, hub.job_environment, await site.read(hub), now)
    return await asyncio.to_thread(_build, *args)


def store(hub: Parts, tx: Tx, row: RunRow, edit: FolderEdit) -> None:
    """Make it the run's latest version."""
    if (row.version, row.latest) != (edit.of, edit.of):
        raise Conflict("The workflow's definition was replaced in the meantime. Try again.")
    versions.add(tx, edit.row, edit.bundle)
    hub.service(versions.DefinitionCache).keep(edit.flow)
    row.latest = edit.flow.version
    queries.change_run(tx, row.id, {"latest": row.latest})


def _version(version: str, db: Reader) -> tuple[versions.Version, Bundle]:
    return versions.stored(db, version), versions.bundle(db, version)


def _edited(folder: Path, bundle: Bundle) -> list[str]:
    return [path for path in bundle.files if _differs(folder, path, bundle)]


def _differs(folder: Path, path: str, bundle: Bundle) -> bool:
    """A file that was deleted is no edit."""
    try:
        data = (folder / path).read_bytes()
    except OSError:
        return False
    return path not in bundle.files or data != bundle.files[path].data


def _sources(rendered: Rendered) -> set[str]:
    """The files from which the definition's lines come."""
    return {FLOW_FILE, ROSE_FILE, *(origin.file for origin in rendered.origins)}


def _refuse_both(edited: list[str], author: str) -> None:
    if edited:
        raise Conflict(
            f"There are two new versions: {first_few(edited)} was edited in the run folder, and "
            f"another was put by {author}. To keep the edit, put a version that has it and then "
            "delete the edited file. To drop the edit, just delete that file.",
            code="edited_and_put",
        )


def _build(
    folder: Path,
    stored: versions.Version,
    before: Bundle,
    environ: Mapping[str, str],
    its_site: Checked,
    now: float,
) -> FolderEdit | None:
    assert stored.rendered
    as_put = Rendered.from_json(stored.rendered)

    def render(bundle: Bundle) -> Rendered:
        return render_flow(bundle, stored.workflow, stored.vars, environ, its_site)

    def meaning(rendered: Rendered) -> object:
        return rendered.lines, rendered.environment

    try:
        on_disk = Bundle(before.files | read_run_folder(folder).files)
    except OSError as error:
        raise Invalid(f"The run folder cannot be read: {error.strerror}.") from None
    rendered = render(on_disk)
    if meaning(rendered) == meaning(as_put):
        return None
    if meaning(unedited := render(before)) == meaning(rendered):
        return None
    if meaning(unedited) != meaning(as_put):
        raise Conflict(
            "The run folder's definition was edited, but the Hub cannot render it as it was put: "
            "the template depends on something else too, such as the environment of the shell "
            "that put it. Put the edited version from there.",
            code="edit_needs_put",
        )
    # What jobs have written into the folder is not the workflow's, unless the definition reads it.
    own = {*before.files, *_sources(rendered)}
    bundle = Bundle({path: file for path, file in on_disk.files.items() if path in own})
    text = rendered.as_json()
    flow = Flow(uuid.uuid4().hex, Caller(stored.author, stored.role), None, text, now)
    check_site_events(its_site.tree, flow.definition.tree, flow.definition.runtime)
    row = versions.as_row(stored.workflow, flow, bundle, stored.vars, None, text)
    return FolderEdit(stored.version, flow, bundle, row)
