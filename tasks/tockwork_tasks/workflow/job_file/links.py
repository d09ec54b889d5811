"""The links that `cylc install` would leave, made by the jobs that look for them."""

import re
from collections.abc import Collection

# Rose takes no notice of CYLC_WORKFLOW_RUN_DIR.
_LOOKS_IN_HOME = re.compile(
    r"\brose +task-(run|env)\b|\$\{?CYLC_RUN_DIR\b|cylc-run/\"?\$\{?CYLC_(WORKFLOW|SUITE)_"
)

# A link gives way only if it leads to another run of this workflow, or to a run that is deleted.
_HOME_LINK = """\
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

# The run folder has all the files of the source.
_SOURCE_LINK = """\
command -p mkdir -p "$CYLC_WORKFLOW_RUN_DIR/_cylc-install"
command -p ln -sfn .. "$CYLC_WORKFLOW_RUN_DIR/_cylc-install/source\""""


def links(scripts: Collection[str]) -> str:
    """The bash that makes those which the scripts need."""
    home = [_HOME_LINK] if any(map(_LOOKS_IN_HOME.search, scripts)) else []
    source = [_SOURCE_LINK] if any("_cylc-install/source" in each for each in scripts) else []
    return "\n".join(home + source)
