"""The background of a host, where a job is a process group that outlives the connection."""

import re
from collections.abc import Collection
from pathlib import Path
from shlex import quote

from tockwork_server.jobs.model import Job, Outcome, lost
from tockwork_server.runners.spool import folder as job_folder
from tockwork_server.runners.spool.folder import State
from tockwork_server.runners.spool.program import Program
from tockwork_server.runners.spool.system import BACKGROUND, Entry, System
from tockwork_server.settings import LiveSettings

# The time limit is kept there too, so it holds while the host is out of reach.
_TIMER = '(sleep {limit}; echo overran >>submission; exec bash "$PWD/stop") & timer=$!'
_RUN = """\
set -m
timer=
{timer}
bash {folder}/script >>log 2>&1
[[ -z $timer || $(<submission) == *overran* ]] || kill -- -$timer
[[ -s ended ]] || bash {folder}/stop"""

# As `process_tree.py` does: the job's group, whatever has its mark, and all their descendants.
_STOP = """\
cd {folder} && IFS=' ' read -r id _ <begun && [[ $id == *:* ]] || exit
groups=${{id##*:}}
find_groups() {{
    marked={marked}
    groups=$(ps -A -o pid= -o ppid= -o pgid= -o stat= | awk -v pids="$marked" -v groups="$groups" '
        $4 !~ /^Z/ {{ parent[$1] = $2; group[$1] = $3 }}
        END {{
            for (i = split(pids, word); i; i--) marked[word[i]]
            for (i = split(groups, word); i; i--) ours[word[i]]
            do {{
                more = 0
                for (pid in group) if (!(pid in found))
                    if (pid in marked || group[pid] in ours || parent[pid] in found) {{
                        found[pid]; ours[group[pid]]; alive[group[pid]]; more = 1
                    }}
            }} while (more)
            for (each in alive) printf "%s ", each
        }}')
    [[ $groups ]]
}}
signal() {{ for each in $groups; do kill -$1 -- -$each; done; }}
find_groups && signal TERM && signal CONT
SECONDS=0
while sleep 0.2; find_groups; do ((SECONDS > {grace})) && signal KILL; done
"""
_PROCESS = re.compile(r"^ *(\d+) \S*bash (/.*)/(submit|script|stop)$", re.MULTILINE)


class RemoteBackground(System):
    name = "ssh"
    setting = BACKGROUND
    whereabouts = "in the background, as process {id}"
    listing = 'ps -ww -U "$UID" -o pid= -o args='
    is_batch = False

    def __init__(self, settings: LiveSettings) -> None:
        self._settings = settings

    def files(self, folder: str, job: Job, program: Program) -> dict[str, str]:
        timer = _TIMER.format(limit=f"{job.timeout:f}") if job.timeout else ""
        return {
            "submit": job_folder.submit_file(
                folder, _RUN.format(folder=quote(folder), timer=timer)
            ),
            "script": job_folder.script_file(folder, program, "$HOSTNAME:$$"),
            "stop": _STOP.format(
                folder=quote(folder),
                marked=job_folder.marked_pids(folder),
                grace=int(self._settings.node["kill_grace"]),
            ),
        }

    def entries(self, listed: str) -> dict[str, Entry]:
        found = sorted(_PROCESS.findall(listed), key=lambda each: each[2] == "stop")
        return {folder: Entry(pid, name, is_ending=name == "stop") for pid, folder, name in found}

    def accepted_as(self, state: State) -> str | None:
        return None  # it begins at once

    def refusal(self, state: State) -> str:
        return f"It could not be started on its host. {state.answer}".strip()

    def why_pending(self, id: str, entry: Entry | None, trouble: str | None) -> str:
        return "It is being started."

    def cancelling(self, unwanted: dict[str, Entry], unknown: Collection[tuple[str, Entry]]) -> str:
        return "".join(job_folder.starting(folder, "stop") for folder in unwanted)

    def outcome(self, id: str, state: State, entry: Entry | None, log: Path) -> Outcome:
        return state.outcome or lost(f"Its process, {id}, vanished and left no exit status.")
