"""Writes the executables. What `cylc` does is in `tockwork_cli.shim`."""

import shlex
import sys
from pathlib import Path

from tockwork_server.home import drafting

_MODULES = {"cylc": "tockwork_cli.shim.main", "isodatetime": "metomi.isodatetime.main"}

LONGEST_WAIT = 300  # seconds

# A job uses the Python of its own node, since nodes may share the folder. If tockwork is installed
# anew at another path, the next Hub writes this file again, so the job waits for that.
# -E and -P keep the job's PYTHONPATH, PYTHONHOME and working folder out of our imports.
_SCRIPT = """\
#!/bin/sh
python=$TOCKWORK_PYTHON
[ -x "$python" ] || python={python}
[ -x "$python" ] && exec "$python" -E -P -m {module} "$@"
export tockwork_waited=$((tockwork_waited + 1))
[ $tockwork_waited = 1 ] && echo "{name}: $python is missing. Waiting for a Hub to start." >&2
[ $tockwork_waited -gt {seconds} ] && exit 127
sleep 1
exec "$0" "$@"
"""


def install(folder: Path) -> None:
    """Safe to repeat while jobs use the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, module in _MODULES.items():
        python = shlex.quote(sys.executable)
        text = _SCRIPT.format(python=python, module=module, name=name, seconds=LONGEST_WAIT)
        with drafting(folder / name) as draft:
            draft.write_text(text, "utf-8")
            draft.chmod(0o755)
