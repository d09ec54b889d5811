"""The standard outputs, and the rules for the names that a workflow gives to things."""

import re

from tockwork_server.errors import Invalid, quoted

MAX_TASKS = 100_000
MAX_NAME_LENGTH = 255

ROOT = "root"
SUBMITTED, SUBMIT_FAILED, STARTED = "submitted", "submit-failed", "started"
SUCCEEDED, FAILED, EXPIRED = "succeeded", "failed", "expired"
STANDARD_OUTPUTS = (EXPIRED, SUBMITTED, SUBMIT_FAILED, STARTED, SUCCEEDED, FAILED)
FINISHED = "finished"

SHORT_QUALIFIERS = {
    "expire": EXPIRED,
    "submit": SUBMITTED,
    "submit-fail": SUBMIT_FAILED,
    "start": STARTED,
    "succeed": SUCCEEDED,
    "fail": FAILED,
    "finish": FINISHED,
}
FAMILY_QUALIFIERS = {
    f"{short}-{how_many}": output
    for short, output in SHORT_QUALIFIERS.items()
    for how_many in ("all", "any")
}
_QUALIFIERS = {*SHORT_QUALIFIERS, *SHORT_QUALIFIERS.values(), *FAMILY_QUALIFIERS}
_RESERVED_OUTPUTS = {
    *_QUALIFIERS,
    *("waiting", "preparing", "running", "required", "optional", "all", "and", "or"),
}

_NAMESPACE = re.compile(r"\w[\w\-+%@]*")


def split_id(id: str) -> tuple[str, str, str]:
    """Of such as `//1/bake`, the point, the slash and the name."""
    return id.strip().removeprefix("//").partition("/")


def check_namespace(name: str) -> None:
    if not _NAMESPACE.fullmatch(name):
        raise Invalid(
            f"{quoted(name)} cannot name a task or family. Begin with a letter, a digit or _, "
            "and go on with those or - + % @."
        )
    check_length(name)
    if name.startswith("_cylc"):
        raise Invalid(f"{quoted(name)} begins with _cylc, which is reserved.")


def check_length(name: str) -> None:
    if len(name) > MAX_NAME_LENGTH:
        raise Invalid(f"The name {quoted(name)} is longer than {MAX_NAME_LENGTH} characters.")


def check_output(name: str, message: str) -> None:
    if not re.fullmatch(r"[\w-]+", name):
        raise Invalid(f"The output {quoted(name)} may hold only letters, digits, _ and -.")
    if name in _RESERVED_OUTPUTS or name.startswith("_cylc"):
        raise Invalid(f"{quoted(name)} is reserved, so it cannot name a custom output.")
    if not message:
        raise Invalid(f"The output {quoted(name)} needs a message.")
    if message in _QUALIFIERS or message.startswith("_cylc"):
        raise Invalid(f"{quoted(message)} is reserved, so it cannot be an output's message.")
    if ":" in message and not re.match(r"\w+:", message):
        raise Invalid(f"The message {quoted(message)} may hold ':' only if its first word ends so.")


def check_task_count(count: int) -> None:
    if count > MAX_TASKS:
        raise Invalid(f"The workflow has more than {MAX_TASKS:,} tasks. Use cycling, or split it.")
