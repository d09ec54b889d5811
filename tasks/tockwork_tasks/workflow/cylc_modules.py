"""Stand-ins for what a workflow's own Python imports from Cylc: its logger and its errors."""

import logging
import sys
from types import ModuleType

LOG = logging.getLogger("template")

_ERRORS = ("InputError", "WorkflowConfigError", "XtriggerConfigError")


def provide_cylc_modules(version: str) -> None:
    """Only for a child process that is about to run a workflow's code."""
    base = type("CylcError", (Exception,), {})
    errors = {name: type(name, (base,), {}) for name in _ERRORS}
    exceptions = _module("cylc.flow.exceptions", CylcError=base, **errors)
    flow = _module("cylc.flow", LOG=LOG, __version__=version, exceptions=exceptions)
    _module("cylc", flow=flow)


def _module(name: str, **contents: object) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(contents, __path__=[])
    return module
