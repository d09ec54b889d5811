"""The files through which the Hub and a job tell each other what has happened.

Whoever makes `submission` first is the one that submits, however often a broken connection has the
Hub ask for that. Whoever makes `begun` first decides whether the work runs: the job as it starts, or
the Hub as it gives the job up. So the work runs at most once, whatever Slurm was sent or does again.
"""

import os
import re
import shlex
from collections.abc import Mapping
from shlex import quote
from typing import NamedTuple

from tockwork_server.jobs.model import Outcome
from tockwork_server.runners import status
from tockwork_server.runners.masking import Mask
from tockwork_server.runners.spool.program import Program
from tockwork_server.runners.transport import files

NOW = "${EPOCHREALTIME:-$(date +%s)}"

# dd has the claim outlast a power cut.
_SUBMIT = """\
cd {folder} && (set -C; echo "pid $$ $HOSTNAME" >submission) 2>/dev/null || exit
exec >answer 2>&1
dd if=/dev/null of=submission conv=notrunc,fsync 2>/dev/null
{command}
echo "exit $?" >>submission
"""

# The work writes to a pipe: given the log itself, `echo > /dev/stderr` would empty it. The script
# sits out a TERM, to record what the work makes of it, and hands on what Slurm's --signal sends.
# Its own errors are dropped, since bash would report a signal by quoting the work's whole command.
# A signal that meets the work's end can make bash lose the status. Its next `wait` then gives -1, and
# only once the copier has ended, which an orphan prevents. So that `wait` comes after `after_kill`.
_SCRIPT = """\
#!/usr/bin/env bash
cd {folder} && (set -C; echo "{id} {now}" >begun) || exit
exec 3> >(trap '' TERM HUP INT USR1 USR2; exec cat)
copier=$!
exec 2>/dev/null
(export {mark} && source ./variables && cd {cwd} &&
    exec {redirections} && exec -- {argv} 3>&-) >&3 2>&3 &
work=$!
exec 3>&-
ended_early=
trap 'again=1 ended_early=1' TERM HUP INT
trap 'again=1; kill -USR1 $work' USR1
trap 'again=1; kill -USR2 $work' USR2
while again=; wait $work; status=$?; [[ $again ]] && kill -0 $work; do :; done
for pause in 0.01 0.04 0.15 0.3 0.5; do kill -0 $copier 2>/dev/null && sleep $pause; done
[[ $ended_early ]] && {after_kill}
[[ $again ]] && {{ wait $work; last=$?; ((last < 0)) || status=$last; }}
echo "exit $status {now}" >ended
[[ $ended_early ]] || echo "exit $status" >{copy}
exit $status
"""

# What `masking.py` does where there is Python, a line at a time.
_MASK = """\
rm -f variables
tockwork_mask() {{
    trap '' TERM HUP INT USR1 USR2
    local LC_ALL=C line end secret
    while end=$'\\n'; IFS= read -r line || {{ end=; [[ $line ]]; }}; do
        for secret in {secrets}; do line=${{line//"$secret"/***}}; done
        printf %s "$line$end"
    done
}}
"""

# In this order, whatever is read as there has all that comes before it.
READ = """\
read_folder() {
    [[ -d $1 ]] && printf there
    for name in ended submission answer begun; do
        text=
        IFS= read -r -d '' -n 4000 text <"$1/$name"
        printf '\\0%s' "$text"
    done
    printf '\\0'
}"""
FIELDS = 5  # that it prints


class State(NamedTuple):
    """What a folder's files say. Times are by the Hub's clock."""

    exists: bool
    submitter: tuple[str, str] | None  # its pid, and the machine that it runs on
    submit_status: int | None
    answer: str  # all that the submission printed
    is_withdrawn: bool
    id: str | None  # under which the work began
    began: float | None
    outcome: Outcome | None  # what the work left
    has_overrun: bool


def state_of(fields: list[str], host_now: str, now: float) -> State:
    there, ended, submission, answer, begun = fields

    def when(written: str | None) -> float:
        return (
            now - float(host_now.replace(",", ".")) + float((written or host_now).replace(",", "."))
        )

    submitter = re.search(r"pid (\d+) ?(.*)\n", submission)
    submitted = re.search(r"^exit (\d+)\n", submission, re.MULTILINE)
    start = re.match(r"(\S*\d)(?: ([\d.,]+))?\n", begun)
    end = re.match(r"exit (\d+)(?: ([\d.,]+))?\n", ended)
    return State(
        exists=bool(there),
        submitter=(submitter[1], submitter[2]) if submitter else None,
        submit_status=int(submitted[1]) if submitted else None,
        answer=answer.strip(),
        is_withdrawn=begun == "withdrawn",
        id=start[1] if start else None,
        began=when(start[2]) if start else None,
        outcome=status.of_exit(int(end[1]))._replace(ended=when(end[2])) if end else None,
        has_overrun="overran\n" in submission,
    )


def submit_file(folder: str, command: str) -> str:
    return _SUBMIT.format(folder=quote(folder), command=command)


def script_file(
    folder: str, program: Program, id: str, redirections: str = "", after_kill: str = ":"
) -> str:
    """`id` is bash for the job's id in its system. `after_kill` runs once killed work has ended."""
    if program.secrets:
        errors = "2> >(tockwork_mask >&2)" if redirections else "2>&1"
        redirections += f" && exec > >(tockwork_mask) {errors}"
    paths = {"folder": folder, "cwd": program.cwd, "copy": program.exit_copy or os.devnull}
    words = {name: quote(path) for name, path in paths.items()}
    words |= {"argv": shlex.join(program.argv), "mark": _mark(folder), "after_kill": after_kill}
    return _SCRIPT.format(id=id, now=NOW, redirections=redirections, **words)


def marked_pids(folder: str) -> str:
    """Bash for the processes that have the work's environment, whoever their parent now is."""
    return f"$(grep -lszxF {_mark(folder)} /proc/[0-9]*/environ | tr -c 0-9 ' ')"


def _mark(folder: str) -> str:
    return f"TOCKWORK_FOLDER={quote(folder)}"


def variables_file(variables: Mapping[str, str], secrets: Mapping[str, str]) -> str:
    """They may hold a token, so Slurm is never given them. One with secrets goes as it is read."""
    mask = _MASK.format(secrets=shlex.join(Mask(secrets.values()).spellings)) if secrets else ""
    words = (f"{name}={value}" for name, value in {**variables, **secrets}.items())
    return f"{mask}export {shlex.join(words)}\n"


def filling(folder: str, texts: Mapping[str, str]) -> str:
    enter = f"set -e; mkdir -p -m 700 {quote(folder)}; cd {quote(folder)}"
    return f"{enter}; [[ ! -e submission ]] || exit 0\n{files.writing(texts)}"


def starting(folder: str, name: str) -> str:
    """Bash that runs one of the folder's files in a process group of its own, and does not wait."""
    return f"set -m; bash {quote(f'{folder}/{name}')} </dev/null >/dev/null 2>&1 &\n"


def withdrawing(folder: str) -> str:
    return f"(set -C; printf withdrawn >{quote(folder)}/begun)\n"


def killing_the_submitter(folder: str, pid: str) -> str:
    is_it = f"[[ $(ps -ww -o args= -p {pid}) == *{quote(f'{folder}/submit')} ]]"
    return f"if {is_it}; then kill -KILL -- -{pid}; fi; :"
