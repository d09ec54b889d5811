"""Directives, as words of sbatch's command line. No shell reads them, and no script holds them."""

import re
from collections.abc import Mapping

from tockwork_server.errors import Invalid, quoted

_DIRECTIVE = re.compile(r"(--[A-Za-z][A-Za-z0-9-]*|-[A-Za-z])[= ]*(.*)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_FLAGS = ("-H", "-O", "-s", "-v")  # sbatch would read what follows one as more options

_REFUSED = {
    "The job's working folder and input are not Slurm's to set.": "--chdir --input -D -i",
    "A job runs once, and its retries are the Hub's.": "--array --requeue --wrap -a",
    "The Hub follows its own user's jobs, on one cluster.": "--clusters --uid --gid -M",
    "The Hub needs sbatch to submit the job, and to answer at once.": (
        "--wait --test-only --quiet --help --usage --version -W -Q -h -V"
    ),
}


def as_words(directives: Mapping[str, str | None]) -> list[str]:
    """One word for each. Raises Invalid for one that is no option, or is the Hub's to set."""
    return [_word(name, value) for name, value in directives.items()]


def value_of(words: list[str], long: str, short: str | None = None) -> str | None:
    """What the last word that sets an option gives it."""
    for word in reversed(words):
        if short and word.startswith(short):
            return word.removeprefix(short)
        option, _, value = word.partition("=")
        if long.startswith(option):
            return value
    return None


def _word(name: str, value: str | None) -> str:
    written = f"{name}={value}" if value else name
    match = None if _CONTROL.search(written) else _DIRECTIVE.fullmatch(written)
    if not match or (match[1] in _FLAGS and match[2]):
        raise Invalid(
            f"The directive {quoted(written)} is not an option of sbatch. "
            "Write one option on one line, such as --mem = 2G."
        )
    option, text = match.groups()
    for reason, refused in _REFUSED.items():
        if any(each.startswith(option) for each in refused.split()):  # sbatch takes any prefix
            raise Invalid(f"The directive {quoted(option)} cannot be set. {reason}")
    return f"{option}={text}" if text and option.startswith("--") else option + text
