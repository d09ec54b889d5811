"""Answers request.json with answer.json, in a folder that has the bundle under workflow/."""

import contextlib
import json
import logging
import math
import os
import posixpath
import re
import resource
import signal
import time
import traceback
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from tockwork_server.errors import Invalid, did_you_mean, quoted
from tockwork_tasks.workflow.cylc_modules import LOG
from tockwork_tasks.workflow.reader.jinja.environment import (
    MAIN,
    Raised,
    add_own_functions,
    make_environment,
)
from tockwork_tasks.workflow.reader.jinja.origins import Tracer
from tockwork_tasks.workflow.reader.rendered import CYLC_VERSION, LineOrigin, Rendered
from tockwork_tasks.workflow.reader.rose import ROSE_FILE
from tockwork_tasks.workflow.reader.tree import Place

MAX_LOG_LINES = 100


class _OutOfTime(BaseException):
    """Not an Exception, which the template's Python code might catch."""


def main() -> None:
    scratch = Path.cwd()
    request = json.loads((scratch / "request.json").read_text())
    os.chdir(scratch / "workflow")
    os.environ.clear()
    os.environ.update(request["environ"])
    time.tzset()
    try:
        answer = _Rendering(request, Path.cwd()).run().as_json()
    except Invalid as error:
        answer = {"error": error.message, "details": error.details}
    (scratch / "answer.json").write_text(json.dumps(answer))
    os._exit(0)  # Waits for no thread that the template started.


def _set_caps(seconds: float, memory: int) -> None:
    def stop(*_: object) -> None:
        raise _OutOfTime

    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    # The cap on CPU time ends a stuck child whose parent was killed.
    for kind, cap in (resource.RLIMIT_AS, memory), (resource.RLIMIT_CPU, math.ceil(seconds) + 10):
        with contextlib.suppress(ValueError):  # A lower cap is in force already.
            resource.setrlimit(kind, (cap, cap))


class _Rendering:
    def __init__(self, request: dict[str, Any], folder: Path) -> None:
        self.folder = folder
        self.seconds, self.memory = request["seconds"], request["memory"]
        self.source = Rendered.from_json(request["text"])
        self.start = Place(self.source.origins[0].file, 0)
        # The repr of literals, which may hold inf and set().
        self.variables = eval(request["variables"], {"inf": math.inf, "nan": math.nan})
        self.variables["CYLC_VERSION"] = CYLC_VERSION
        self.variables["CYLC_WORKFLOW_SRC_DIR"] = folder
        self.variables["CYLC_TEMPLATE_VARS"] = dict(self.variables)
        self.result = Rendered([], [])

    def run(self) -> Rendered:
        LOG.addFilter(self._keep_as_warning)
        try:
            _set_caps(self.seconds, self.memory)
            self._render()
        except BaseException as error:
            signal.setitimer(signal.ITIMER_REAL, 0)
            self.result = Rendered([], [])
            raise self._place_of(error).invalid(self._cause(error)) from None
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        return self.result if self.result.lines else Rendered.plain("", self.start.file)

    def _render(self) -> None:
        first, *rest = self.source.lines
        source = "\n".join(["" if first.startswith("#!") else first, *rest])
        environment = make_environment(self.folder, source)
        add_own_functions(environment, self.folder)
        tracer = Tracer(environment)
        template = environment.get_template(MAIN)
        for text, name, number in tracer.lines(template, self.variables):
            file = self.source if name == MAIN else _template_file(self.folder, name)
            index = min(number, len(file.lines)) - 1
            path, line, _ = file.origins[index]
            # This folder is gone by the time a job runs; the run folder has the same files.
            lasting = text.replace(str(self.folder), "${CYLC_WORKFLOW_RUN_DIR}")
            self.result.lines.append(lasting.removesuffix("\r"))
            self.result.origins.append(
                LineOrigin(path, line, text.strip() != file.lines[index].strip())
            )

    def _keep_as_warning(self, record: logging.LogRecord) -> bool:
        if len(self.result.warnings) < MAX_LOG_LINES:
            self.result.warnings.append(f"{self.start}: {record.getMessage()[:1000]}")
        return False

    def _place_of(self, error: BaseException) -> Place:
        """The innermost line in the workflow's own files."""
        stack = traceback.walk_tb(error.__traceback__)
        frames = [(frame.f_code.co_filename, line) for frame, line in stack]
        if isinstance(error, jinja2.TemplateSyntaxError | SyntaxError):
            frames.append((error.filename or "", error.lineno or 1))
        for file, line in reversed(frames):
            if file == MAIN:
                return self.source.place(min(line, len(self.source.lines)) - 1)
            if Path(file).is_relative_to(self.folder):
                return Place(str(Path(file).relative_to(self.folder)), line)
        return self.start

    def _cause(self, error: BaseException) -> str:
        if isinstance(error, _OutOfTime):
            return f"The template did not finish within {self.seconds:g} seconds."
        if isinstance(error, MemoryError):
            return f"The template needs more than {self.memory >> 20} MiB of memory."
        if isinstance(error, jinja2.TemplateNotFound):
            files = (str(file.relative_to(self.folder)) for file in self.folder.rglob("*"))
            return (
                f"{quoted(error.name)} is neither a file inside the workflow's folder nor a "
                f"Python module.{did_you_mean(str(error.name), files)}"
            )
        own_words = isinstance(error, jinja2.TemplateError | Raised | Invalid)
        said = str(error) if own_words else f"{type(error).__name__}: {error}"
        said = said.replace(f"{self.folder}/", "").replace(str(self.folder), ".")[:2000]
        return f"Jinja2: {said.rstrip('.')}.{self._hint(said)}"

    def _hint(self, said: str) -> str:
        if not (match := re.fullmatch(r"'(\w+)' is undefined", said)):
            return ""
        assigned = re.findall(r"\{%-?\s*set\s+(\w+)", "\n".join(self.source.lines))
        nearest = did_you_mean(match[1], sorted({*self.variables, *assigned} - {match[1]}))
        return f"{nearest} A variable can be given with --set, in 'vars' or in {ROSE_FILE}."


@cache
def _template_file(folder: Path, name: str) -> Rendered:
    path = posixpath.normpath(name.lstrip("/"))
    return Rendered.plain((folder / path).read_text(), path)
