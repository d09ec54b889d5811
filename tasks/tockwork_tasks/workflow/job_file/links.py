"""The links that `cylc install` would leave, for the jobs that look for them."""

import re
from collections.abc import Collection

# Rose takes no notice of CYLC_WORKFLOW_RUN_DIR.
_LOOKS_IN_HOME = re.compile(
    r"\brose +task-(run|env)\b|\$\{?CYLC_RUN_DIR\b|cylc-run/\"?\$\{?CYLC_(WORKFLOW|SUITE)_"
)

# running/cylc_run.py or far_folders.py has made the link, if it could.
_HOME_LINK = """\
export CYLC_RUN_DIR="$HOME/cylc-run"
if [[ ! $CYLC_RUN_DIR/$CYLC_WORKFLOW_ID/.tockwork -ef $CYLC_WORKFLOW_RUN_DIR/.tockwork ]]; then
    echo "This job looks for its run folder at ~/cylc-run/$CYLC_WORKFLOW_ID, which is taken" \\
        "or cannot be made. Move what is there, or give the workflow another name." >&2
    exit 1
fi"""

# The run folder has all the files of the source.
_SOURCE_LINK = """\
command -p mkdir -p "$CYLC_WORKFLOW_RUN_DIR/_cylc-install"
command -p ln -sfn .. "$CYLC_WORKFLOW_RUN_DIR/_cylc-install/source\""""


def links(scripts: Collection[str]) -> str:
    """The bash that sees to those which the scripts need."""
    home = [_HOME_LINK] if any(map(_LOOKS_IN_HOME.search, scripts)) else []
    source = [_SOURCE_LINK] if any("_cylc-install/source" in each for each in scripts) else []
    return "\n".join(home + source)
