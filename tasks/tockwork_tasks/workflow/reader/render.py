"""Turns a bundle into plain text. Jinja2 is user code, so it runs in a capped child process."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.reader.bundle import FLOW_FILE, Bundle
from tockwork_tasks.workflow.reader.includes import with_includes
from tockwork_tasks.workflow.reader.rendered import Rendered
from tockwork_tasks.workflow.reader.rose import read_rose
from tockwork_tasks.workflow.reader.tree import Place

MAX_SECONDS = 30.0
MAX_MEMORY = 2 * 2**30

# The child takes our module path, since the environment that it is given may not lead to us.
_START_CHILD = (
    "import sys; sys.path[:] = sys.argv[1:];"
    "from tockwork_tasks.workflow.reader.jinja.child import main; main()"
)


def render(
    bundle: Bundle,
    variables: Mapping[str, Any],
    environ: Mapping[str, str],
    *,
    site_variables: Mapping[str, Any] | None = None,
    main: str = FLOW_FILE,
) -> Rendered:
    """Blocks while a template renders, which sees no environment but `environ` and Rose's `[env]`.

    `variables` win over those of rose-suite.conf, and those over global.cylc's `site_variables`.
    """
    text = with_includes(bundle, main)
    rose = read_rose(bundle, environ)
    first_line = text.lines[0]
    if first_line.lower().startswith("#!empy"):
        raise text.place(0).invalid("Cylc 8.7 and tockwork read no EmPy templates. Use Jinja2.")
    if first_line.startswith(("#!jinja2", "#!Jinja2")) or rose.implies_jinja2:
        request = {
            "text": text.as_json(),
            # Not as JSON, which would lose the tuples and number keys of rose-suite.conf.
            "variables": repr({**(site_variables or {}), **rose.variables, **variables}),
            "environ": {**environ, **rose.environment},
            "memory": MAX_MEMORY,
            "seconds": MAX_SECONDS,
        }
        text = _render_in_child(bundle, request, Place(main, 0))
    return replace(
        text,
        environment=rose.environment,
        warnings=rose.warnings + text.warnings,
        blockers=rose.blockers,
    )


def _render_in_child(bundle: Bundle, request: dict[str, Any], place: Place) -> Rendered:
    with tempfile.TemporaryDirectory(prefix="tockwork-render-") as scratch:
        bundle.write(Path(scratch, "workflow"))
        Path(scratch, "request.json").write_text(json.dumps(request))
        if _run_child(scratch) != 0 or not Path(scratch, "answer.json").exists():
            raise place.invalid("The template's Python code ended the process that renders it.")
        answer = json.loads(Path(scratch, "answer.json").read_text())
    if "error" in answer:
        raise Invalid(answer["error"], **answer["details"])
    return Rendered.from_json(answer)


def _run_child(scratch: str) -> int:
    module_path = [str(Path(entry).absolute()) for entry in sys.path]
    child = subprocess.Popen(
        [sys.executable, "-I", "-X", "utf8", "-c", _START_CHILD, *module_path],
        cwd=scratch,
        env={name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        return wait_within_caps(child)
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


def wait_within_caps(child: subprocess.Popen[bytes]) -> int:
    """The child stops itself at a cap, and names the line. It cannot where one long call holds it,
    nor for memory on macOS, which does not enforce that limit.
    """
    deadline = time.monotonic() + MAX_SECONDS * 1.1 + 5
    while time.monotonic() < deadline:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return child.wait(0.05)
        with contextlib.suppress(psutil.Error):
            if psutil.Process(child.pid).memory_info().rss > MAX_MEMORY:
                raise Invalid(f"The template needs more than {MAX_MEMORY >> 20} MiB of memory.")
    raise Invalid(f"The template did not finish within {MAX_SECONDS:g} seconds.")
