"""The trail of a call: the schedules, plans and the like whose runs led to it, the oldest first.

Whatever a call starts inherits its trail, so work that would start itself again finds itself there.
"""

from tockwork_server.errors import Conflict, TooLarge, quoted

Trail = tuple[str, ...]

LONGEST = 32


def link(namespace: str, name: object) -> str:
    return f"{namespace}/{'' if name is None else name}"


def refuse_a_loop(trail: Trail, namespace: str, name: object) -> None:
    """Before a call with this trail starts some work. Work without a name cannot be met again."""
    if name is not None and (own := link(namespace, name)) in trail:
        names = (each.partition("/")[2] for each in (*trail[trail.index(own) :], own))
        raise Conflict(
            f"{quoted(name)} would run itself again and again: "
            f"{' > '.join(map(quoted, filter(None, names)))}. "
            "To repeat work, give a schedule a rule such as 'every 10 seconds'.",
            code="loop",
        )
    if len(trail) >= LONGEST:
        raise TooLarge(f"Plans, schedules and workflows may start each other {LONGEST} deep.")
