"""The cycle points that a run is played with, in place of those of its definition."""

from typing import NamedTuple

from tockwork_server.errors import Invalid, in_field, quoted
from tockwork_tasks.workflow.cycling.cycling import Cycling
from tockwork_tasks.workflow.cycling.datetimes import DateTimes
from tockwork_tasks.workflow.cycling.expression import compact
from tockwork_tasks.workflow.cycling.initial import initial_point
from tockwork_tasks.workflow.definition.names import split_id
from tockwork_tasks.workflow.reader.tree import Place, Section, Setting


class Bounds(NamedTuple):
    """Each is named and spelled as workflow.play was given it."""

    initial: str | None = None
    final: str | None = None
    start: str | None = None
    start_tasks: tuple[str, ...] = ()

    def as_json(self) -> dict[str, object]:
        given = self._asdict() | {"start_tasks": list(self.start_tasks)}
        return {name: value for name, value in given.items() if value}


AS_DEFINED = Bounds()
AS_IN_DEFINITION = "reload"  # Cylc's word for it, in place of a final or stop point


def override(tree: Section, bounds: Bounds) -> None:
    """Write the initial and final points into the tree."""
    for end, text in (("initial", bounds.initial), ("final", bounds.final)):
        if text:
            scheduling = tree.sections.setdefault("scheduling", Section(tree.place))
            setting = Setting(Place(f"The run's {end} point", 0), text=text, value=text)
            scheduling.settings[f"{end} cycle point"] = setting


def check_final(bounds: Bounds, cycling: Cycling) -> None:
    if bounds.final:
        with in_field("final"):
            cycling.resolve_given(bounds.final, may_recur=True)


def start_point(bounds: Bounds, cycling: Cycling, now: float) -> int:
    """Like an initial point, and unlike a final one, it may count from the clock."""
    with in_field("start_tasks" if bounds.start_tasks else "start"):
        if bounds.start_tasks:
            point = min(point for point, _ in start_tasks(bounds, cycling))
        elif not bounds.start:
            return cycling.initial
        elif isinstance(axis := cycling.axis, DateTimes):
            point = cycling.parse(axis.format(initial_point(compact(bounds.start), axis, now)))
        else:
            point = cycling.resolve(bounds.start)
        start = f"The start, {cycling.format(point)},"
        if point < cycling.initial:
            raise Invalid(
                f"{start} is before the initial point, {cycling.format(cycling.initial)}."
            )
        if cycling.final is not None and point > cycling.final:
            raise Invalid(f"{start} is after the final point, {cycling.format(cycling.final)}.")
    return point


def start_tasks(bounds: Bounds, cycling: Cycling) -> list[tuple[int, str]]:
    """The point of each, and its task or family."""
    found = []
    for id in bounds.start_tasks:
        cycle, _, name = split_id(id)
        if not name:
            raise Invalid(f"{quoted(id)} is not POINT/NAME.")
        found.append((cycling.resolve_given(cycle), name))
    return found
