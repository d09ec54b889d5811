"""Keeps a job from working in someone else's ~/cylc-run/NAME, where its text shows that it would."""

import re
from collections.abc import Collection

# Rose takes no notice of CYLC_WORKFLOW_RUN_DIR.
_LOOKS_IN_HOME = re.compile(
    r"\brose +task-(run|env)\b|\$\{?CYLC_RUN_DIR\b|cylc-run/\"?\$\{?CYLC_(WORKFLOW|SUITE)_"
)

# running/cylc_run.py or remote_folders.py has made the link, if it could.
_CHECK = """\
if [[ ! $CYLC_RUN_DIR/$CYLC_WORKFLOW_ID/.tockwork -ef $CYLC_WORKFLOW_RUN_DIR/.tockwork ]]; then
    echo "This job looks for its run folder at ~/cylc-run/$CYLC_WORKFLOW_ID, which is taken" \\
        "or cannot be made. Move what is there, or give the workflow another name." >&2
    exit 1
fi"""


def check_of_link(scripts: Collection[str]) -> str:
    return _CHECK if any(map(_LOOKS_IN_HOME.search, scripts)) else ""
