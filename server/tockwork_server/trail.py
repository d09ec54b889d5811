"""The trail of a call: the schedules, plans and the like whose runs led to it, the oldest first.

Whatever a call starts inherits its trail, so work that would start itself again finds itself there.
"""

import re
from collections.abc import Sequence

from tockwork_server.errors import Conflict, TooLarge, quoted

Trail = tuple[str, ...]

LONGEST = 32


def link(namespace: str, name: object, run: int | None = None) -> str:
    """As plan/NAME, or with the number of its run as plan#7/NAME."""
    return f"{namespace}{'' if run is None else f'#{run}'}/{'' if name is None else name}"


def last_run(trail: Sequence[str], namespace: str) -> int | None:
    """The run of this namespace that made the call, if one did."""
    found = re.match(rf"{namespace}#(\d+)/", trail[-1]) if trail else None
    return int(found[1]) if found else None


def of_a_retry(job: int, earlier: Sequence[str], by: Trail) -> list[str]:
    """The trail of the call that retries a job. Whatever submitted the job stays last."""
    own = link("job", job)
    return [*by, own, *(each for each in earlier[-1:] if each != own)]


def refuse_a_loop(trail: Trail, namespace: str, name: object) -> None:
    """Before a call with this trail starts some work. Work without a name cannot be met again."""
    works = [re.sub(r"^(\w+)#\d+/", r"\1/", each) for each in trail]
    if name is not None and (own := link(namespace, name)) in works:
        names = (each.partition("/")[2] for each in (*works[works.index(own) :], own))
        raise Conflict(
            f"{quoted(name)} would run itself again and again: "
            f"{' > '.join(map(quoted, filter(None, names)))}. "
            "To repeat work, give a schedule a rule such as 'every 10 seconds'.",
            code="loop",
        )
    if len(trail) >= LONGEST:
        raise TooLarge(f"Plans, schedules and workflows may start each other {LONGEST} deep.")
