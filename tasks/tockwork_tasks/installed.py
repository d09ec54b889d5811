"""The namespaces that a Hub serves: each folder here with a `namespace.py`, and those of plugins."""

from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path

from tockwork_server.namespace import Namespace


def namespaces() -> list[Namespace]:
    folders = sorted(path.parent.name for path in Path(__file__).parent.glob("*/namespace.py"))
    own = [import_module(f"tockwork_tasks.{name}.namespace").namespace for name in folders]
    return [*own, *(entry.load() for entry in entry_points(group="tockwork.namespaces"))]
