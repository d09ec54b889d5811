"""The Jinja2 environment that Cylc documents: its filters, functions, and imports of Python."""

import importlib
import os
import runpy
import sys
from collections.abc import MutableMapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

import jinja2

from tockwork_tasks.workflow.cycling.arithmetic import duration_as, strftime
from tockwork_tasks.workflow.cylc_modules import provide_cylc_modules
from tockwork_tasks.workflow.reader.rendered import CYLC_VERSION

MAIN = "<main>"


class Raised(Exception):
    """From the template's own `raise` or `assert`."""


def make_environment(folder: Path, main_source: str) -> jinja2.Environment:
    provide_cylc_modules(CYLC_VERSION)
    extra_path = os.environ.get("CYLC_PYTHONPATH", "").split(os.pathsep)
    sys.path[:0] = filter(None, extra_path)
    sys.path.append(str(folder / "lib" / "python"))
    loaders = [
        jinja2.FunctionLoader({MAIN: (main_source, MAIN, None)}.get),
        jinja2.FileSystemLoader(folder, encoding="utf-8-sig"),
        _PythonLoader(),
    ]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        undefined=jinja2.StrictUndefined,
        extensions=["jinja2.ext.do"],
    )
    environment.filters.update(pad=_pad, strftime=strftime, duration_as=duration_as)
    environment.globals.update({"environ": os.environ, "raise": _raise, "assert": _assert})
    return environment


def add_own_functions(environment: jinja2.Environment, folder: Path) -> None:
    """Jinja2Filters/NAME.py holds the filter NAME, and so on."""
    registries: dict[str, MutableMapping[str, Any]] = {
        "Jinja2Filters": environment.filters,
        "Jinja2Tests": environment.tests,
        "Jinja2Globals": environment.globals,
    }
    for name, registry in registries.items():
        sys.path.append(str(folder / name))
        for file in sorted((folder / name).glob("[!.]*.py")):
            module = _module_from(file)
            if hasattr(module, file.stem):
                registry[file.stem] = getattr(module, file.stem)


def _module_from(file: Path) -> object:
    """By its path, since its name may be that of a module that is loaded already."""
    return SimpleNamespace(**runpy.run_path(str(file), run_name=file.stem))


class _PythonLoader(jinja2.BaseLoader):
    """Serves `{% from "itertools" import product %}`, also spelled "__python__.itertools"."""

    def load(
        self,
        environment: jinja2.Environment,
        name: str,
        globals: MutableMapping[str, Any] | None = None,
    ) -> jinja2.Template:
        names = vars(_python_module(name))

        def export(context: Any) -> Any:
            context.vars.update(names)
            context.exported_vars.update(names)
            yield from ()

        template = environment.from_string("")
        template.root_render_func = export
        return template


def _python_module(name: str) -> object:
    dotted = name.removeprefix("__python__.")
    if not all(part.isidentifier() for part in dotted.split(".")):
        raise jinja2.TemplateNotFound(name)
    try:
        return importlib.import_module(dotted)
    except ModuleNotFoundError as error:
        if f"{dotted}.".startswith(f"{error.name}."):
            raise jinja2.TemplateNotFound(name) from None
        raise


def _raise(message: object, error_type: str = "Error") -> NoReturn:
    raise Raised(f"{error_type}: {message}")


def _assert(holds: object, message: object) -> str:
    if not holds:
        _raise(message, "Assertion failed")
    return ""


def _pad(value: object, length: int | str, fillchar: object = " ") -> str:
    return str(value).rjust(int(length), str(fillchar))
