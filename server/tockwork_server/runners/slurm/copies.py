"""The files that --output and --error name. The job writes them itself, beside the Hub's log."""

import re
import shlex

from tockwork_server.runners.slurm.directives import value_of

_PATTERN = re.compile(r"(%[%jJAxuN])")
_MEANINGS = {
    "%%": "%",
    **dict.fromkeys(("%j", "%J", "%A"), '"$SLURM_JOB_ID"'),
    "%x": '"$SLURM_JOB_NAME"',
    "%u": '"$SLURM_JOB_USER"',
    "%N": '"$SLURMD_NODENAME"',
}


def redirections(words: list[str]) -> str:
    """For bash. As in Slurm, errors go with the output unless they have a file of their own."""
    output, error = value_of(words, "--output", "-o"), value_of(words, "--error", "-e")
    tee = "tee -a" if value_of(words, "--open-mode") == "append" else "tee"

    def copied_to(name: str) -> str:
        parts = (_MEANINGS.get(part) or shlex.quote(part) for part in _PATTERN.split(name))
        return f">(trap '' TERM HUP INT USR1 USR2; exec {tee} -- {''.join(parts)} >&3 2>&3)"

    found = [f"> {copied_to(output)}"] if output else []
    if error and error != output:
        found.append(f"2> {copied_to(error)}")
    elif output:
        found.append("2>&1")
    return " ".join(found)
