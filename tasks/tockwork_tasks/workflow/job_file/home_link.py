"""Links ~/cylc-run/NAME to the run folder, for the jobs that look for it there."""

import re
from collections.abc import Iterable

# Rose takes no notice of CYLC_WORKFLOW_RUN_DIR.
_LOOKS_IN_HOME = re.compile(
    r"\brose +task-(run|env)\b|\$\{?CYLC_RUN_DIR\b|cylc-run/\"?\$\{?CYLC_(WORKFLOW|SUITE)_"
)

# A link gives way only if it leads to another run of this workflow, or to a run that is deleted.
_LINK = """\
export CYLC_RUN_DIR="$HOME/cylc-run"
tockwork_link="$CYLC_RUN_DIR/$CYLC_WORKFLOW_ID"
if [[ ! $tockwork_link -ef $CYLC_WORKFLOW_RUN_DIR ]]; then
    tockwork_old=$(command -p readlink "$tockwork_link" || :)
    if [[ ! -e $tockwork_link && ! -L $tockwork_link ||
        ${tockwork_old%/*} == "${CYLC_WORKFLOW_RUN_DIR%/*}" ||
        ! -e $tockwork_link && $tockwork_old == */workflows/*/run[0-9]*-* ]]; then
        command -p mkdir -p "${tockwork_link%/*}"
        command -p ln -sfn "$CYLC_WORKFLOW_RUN_DIR" "$tockwork_link"
    fi
    if [[ ! $tockwork_link -ef $CYLC_WORKFLOW_RUN_DIR ]]; then
        echo "This job looks for its run folder at ~/cylc-run/$CYLC_WORKFLOW_ID, which is taken" \\
            "or cannot be made. Move what is there, or give the workflow another name." >&2
        exit 1
    fi
fi"""


def home_link(scripts: Iterable[str]) -> str:
    """The bash that makes the link, or nothing if no script needs it."""
    return _LINK if any(map(_LOOKS_IN_HOME.search, scripts)) else ""
