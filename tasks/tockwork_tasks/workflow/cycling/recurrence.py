"""Reads a graph heading, such as `R3/T00/P1D ! ^`, into a sequence."""

import re
from dataclasses import replace
from math import inf

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.workflow.cycling.axis import Interval
from tockwork_tasks.workflow.cycling.expression import BoundedAxis, split_list
from tockwork_tasks.workflow.cycling.integers import Integers
from tockwork_tasks.workflow.cycling.progression import MAX_WALK, Walked, progression
from tockwork_tasks.workflow.cycling.sequence import PointSequence

FORMS = "Write it as [Rn/][START/]INTERVAL, [Rn/]INTERVAL/END, Rn/START/END or R1[/POINT]."


def read_recurrence(text: str, span: BoundedAxis) -> PointSequence:
    """The text holds no white space."""
    body, bang, excluded = text.partition("!")
    whole = _Reader(span, span.initial, span.final).read(body)
    sequence = replace(
        whole,
        text=text,
        low=max(whole.low, span.initial),
        high=whole.high if span.final is None else min(whole.high, span.final),
        bounded=whole.bounded or span.final is not None,
    )
    if not bang:
        return sequence
    # Exclusions count from the ends of the recurrence that they belong to. In Cylc, only an
    # integer recurrence is first cut to the workflow's own ends.
    start, end = whole.low, whole.high if whole.bounded else span.final
    if isinstance(span.axis, Integers) and (first := sequence.first()) is not None:
        start, end = first, sequence.high if sequence.bounded else None
    reader = _Reader(span, start, end, lone_points=True)
    exclusions = [reader.read(item) for item in _exclusions(excluded)]
    # Shortest step first, so that a search sees soonest that it can skip a long gap.
    exclusions.sort(key=lambda each: span.axis.length(each.step) or inf)
    return replace(sequence, exclusions=tuple(exclusions))


def _exclusions(text: str) -> list[str]:
    if "!" in text:
        raise Invalid("A recurrence takes one '!'. List several exclusions as !(A, B).")
    return split_list(text[1:-1] if text.startswith("(") and text.endswith(")") else text)


class _Reader:
    """Fills in what a recurrence leaves out from the start and the end of its context."""

    def __init__(
        self, span: BoundedAxis, start: int, end: int | None, lone_points: bool = False
    ) -> None:
        self.span = span
        self.axis = span.axis
        self.start = start
        self.end = end
        self.lone_points = lone_points

    def read(self, text: str) -> PointSequence:
        parts = text.split("/")
        repeat = re.fullmatch(r"R([0-9]{0,18})", parts[0])
        count = int(repeat[1]) if repeat and repeat[1] else None
        if count == 0:
            raise Invalid("R0 never occurs. Repeat at least once.")
        parts = parts[1:] if repeat else parts
        if parts and not parts[-1]:
            parts.pop()
        # One letter a part: an interval, a point, or a gap.
        match "".join("I" if p.startswith("P") else "p" if p else "_" for p in parts):
            case "" if count == 1:
                return self._forward(text, count, "", None)
            case "p" if repeat and count is None and isinstance(self.axis, Integers):
                return self._forward(text, 1, parts[0], None)  # Cylc reads R/2 as R1/2
            case "p":
                return self._forward(text, count, parts[0], None)
            case "I" if not repeat:
                return self._forward(text, count, "", self._interval(parts[0]))
            case "pI" | "_I":
                return self._forward(text, count, parts[0], self._interval(parts[1]))
            case "I" | "Ip":
                return self._backward(text, count, "".join(parts[1:]), self._interval(parts[0]))
            case "_p" if repeat:
                return self._backward(text, count, parts[1], None)
            case "pp" if repeat:
                return self._between(text, count, *parts)
        raise Invalid(f"{quoted(text)} is not a recurrence. {FORMS}")

    def _forward(
        self, text: str, count: int | None, start: str, step: Interval | None
    ) -> PointSequence:
        point, period = self._point(start, self.start)
        step = self._step(count, step, period)
        whole = self._build(text, count, point, step)
        if count is None and self.end is not None and self._is_integer(step):
            whole = replace(whole, bounded=True, high=self.end - (self.end - point) % step.units)
        return self._fitted(whole)

    def _backward(
        self, text: str, count: int | None, end: str, step: Interval | None
    ) -> PointSequence:
        point, period = self._point(end, self.end)
        step = self._step(count, step, period)
        if not step:
            return self._build(text, 1, point, step)
        if count is None and self.end is not None and self._is_integer(step):
            # Cylc steps back from the context's end, whatever end the recurrence names.
            first = self.start + (self.end - self.start) % step.units
            return self._fitted(
                replace(self._build(text, None, first, step), bounded=True, high=point)
            )
        if count is None:
            count = 1 + self._steps_back(text, point, step)
        first = self.axis.add(point, step * (1 - count))
        return self._fitted(self._build(text, count, first, step))

    def _is_integer(self, step: Interval) -> bool:
        return bool(step) and isinstance(self.axis, Integers)

    def _fitted(self, whole: PointSequence) -> PointSequence:
        """Cylc mirrors the overhang of an integer recurrence: `1/P3` from 2 is 3, 6, 9."""
        if not self._is_integer(whole.step):
            return whole
        low, high, length = whole.low, whole.high, whole.step.units
        if low < self.start:
            low = self.start + (self.start - low) % length
        if self.end is not None and high > self.end:
            high = self.end - length + (self.end - low) % length
        members = progression(self.axis, low, whole.step)
        return PointSequence(whole.text, whole.step, whole.bounded, low, high, members)

    def _steps_back(self, text: str, point: int, step: Interval) -> int:
        """How many steps lead from the point to the context's start, or past it."""
        if step.fixed:
            return max(-((self.start - point) // step.units), 0)
        for steps in range(MAX_WALK):
            if point <= self.start:
                return steps
            point = self.axis.add(point, step * -1)
        raise Invalid(f"{quoted(text)} counts back over {MAX_WALK:,} steps. Give it a start.")

    def _between(self, text: str, count: int | None, start: str, end: str) -> PointSequence:
        first, second = self._point(start, self.start)[0], self._point(end, self.end)[0]
        if isinstance(self.axis, Integers) and count != 1:
            raise Invalid("Integer cycling has no form Rn/START/END. Write Rn/START/INTERVAL.")
        if second < first and count != 1:
            raise Invalid(f"{quoted(text)} ends before it starts.")
        return self._build(text, count, first, Interval(0 if count == 1 else second - first))

    def _point(self, text: str, context: int | None) -> tuple[int, Interval | None]:
        """A point, and the interval that it implies if it is truncated."""
        earliest = re.fullmatch(r"min\(([^()]+)\)(.*)", text)
        choices = [item + earliest[2] for item in earliest[1].split(",")] if earliest else [text]
        found = []
        for expression in map(self.span.expression, choices):
            if context is None and not isinstance(expression.base, int):
                raise Invalid(
                    "This recurrence counts back from the final cycle point, and the workflow "
                    "has none. Set one, or give the recurrence a start, as in R3/^/..."
                )
            found.append((expression.at(context or 0), expression.period))
        return min(found, key=lambda choice: choice[0])

    def _interval(self, text: str) -> Interval:
        step = self.axis.step(text)
        if min(step.units, step.months, step.years) < 0:
            raise Invalid(f"The interval {quoted(text)} goes backward.")
        return step

    def _step(self, count: int | None, step: Interval | None, period: Interval | None) -> Interval:
        if count == 1:
            return Interval()
        step = period if step is None else step
        if step is None and (count is not None or not self.lone_points):
            raise Invalid(f"A recurrence needs an interval, unless it begins with R1. {FORMS}")
        return step or Interval()

    def _build(self, text: str, count: int | None, start: int, step: Interval) -> PointSequence:
        axis = self.axis
        start = axis.floor(start)
        if not axis.lowest <= start <= axis.highest:
            raise Invalid(f"{quoted(text)} starts outside the range of cycle points.")
        second = axis.add(start, step)
        if axis.floor(second) != second:
            raise Invalid(
                f"{quoted(text)} has points that the cycle point format cannot tell apart, after "
                f"{axis.format(start)}. Set a finer [scheduler]cycle point format."
            )
        members = progression(axis, start, step)
        if not step:
            return PointSequence(text, step, True, start, start, members)
        high = axis.highest
        if isinstance(members, Walked):
            high = min(high, start + MAX_WALK * axis.length(step))
        if count is not None and (count - 1) * axis.length(step) <= 2 * (high - start):
            high = min(high, members.nth(count - 1))
        return PointSequence(text, step, count is not None, start, high, members)
