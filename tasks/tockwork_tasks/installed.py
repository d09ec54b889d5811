"""The namespaces that a Hub serves: each folder here with a `namespace.py`, and those of plugins."""

from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from jsonschema import Draft202012Validator

from tockwork_schemas import load_type
from tockwork_server.errors import Invalid
from tockwork_server.hub import Hub
from tockwork_server.namespace import Namespace
from tockwork_server.registry import Registry
from tockwork_server.tables import TABLES
from tockwork_server.validation import Checker


def namespaces() -> list[Namespace]:
    """A broken plugin stops the start. Without it, its jobs would wait and its hooks be missed."""
    folders = sorted(path.parent.name for path in Path(__file__).parent.glob("*/namespace.py"))
    found = [import_module(f"tockwork_tasks.{name}.namespace").namespace for name in folders]
    for entry in sorted(entry_points(group="tockwork.namespaces"), key=lambda each: each.name):
        try:
            found.append(_checked(entry.load(), found))
        except Exception as error:
            raise _broken(entry, error) from error
    return found


def _checked(plugin: object, others: Sequence[Namespace]) -> Namespace:
    if not isinstance(plugin, Namespace):
        raise Invalid(f"It must be a Namespace, and is a {type(plugin).__name__}.")
    if plugin.tables and not plugin.tables.revisions():
        raise Invalid("Its tables have no migration, such as 0001_first_tables.py.")
    for task in Registry([plugin]):
        Checker(load_type("task"), noun="key").check(task.schema, within=task.name)
        Draft202012Validator.check_schema(task.schema["args"])
        arguments = task.schema["args"].get("properties")
        if arguments is None or not all("description" in each for each in arguments.values()):
            raise Invalid(f"The args of {task.name} need 'properties', each with a description.")
    bare = Hub(Path(), [])  # which is never started
    built_in = Namespace(
        TABLES.name, tables=TABLES, job_types=lambda hub: [*hub.job_types.values()]
    )
    if taken := _names(bare, [plugin]) & _names(bare, [built_in, *others]):
        raise Invalid(f"These are taken: {', '.join(sorted(taken))}.")
    return plugin


def _names(hub: Hub, among: Sequence[Namespace]) -> set[str]:
    """What must be unique on a Hub. Tasks and job types share their names."""
    tables = [each.tables for each in among if each.tables]
    return {
        *(f"the namespace {each.name!r}" for each in among),
        *(f"the name {task.name!r}" for task in Registry(among)),
        *(f"the name {job_type.name!r}" for each in among for job_type in each.job_types(hub)),
        *(f"the migration history {each.name!r}" for each in tables),
        *(f"the table {name!r}" for each in tables for name in each.metadata.tables),
    }


def _broken(entry: EntryPoint, error: Exception) -> Invalid:
    cause = str(error).partition("\n")[0].rstrip(".")
    if not isinstance(error, Invalid):
        cause = f"{type(error).__name__}: {cause}"
    package = entry.dist.name if entry.dist else entry.module
    return Invalid(
        f"The plugin {entry.name!r} ({entry.value}) cannot be used. {cause}. "
        f"Mend or uninstall the package {package}."
    )
