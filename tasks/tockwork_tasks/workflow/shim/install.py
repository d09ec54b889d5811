"""Writes the executables. What `cylc` does is in `tockwork_cli.shim`."""

import shlex
import sys
import uuid
from pathlib import Path

_MODULES = {"cylc": "tockwork_cli.shim.main", "isodatetime": "metomi.isodatetime.main"}


def install(folder: Path) -> None:
    """Safe to repeat while jobs use the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, module in _MODULES.items():
        # -E and -P keep the job's PYTHONPATH, PYTHONHOME and working folder out of our imports.
        text = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -E -P -m {module} "$@"\n'
        draft = folder / f".{uuid.uuid4().hex}"
        try:
            draft.write_text(text, "utf-8")
            draft.chmod(0o755)
            draft.replace(folder / name)
        finally:
            draft.unlink(missing_ok=True)
