"""Integer cycling: points 1, 2, 3 and intervals P1, P2."""

import re
from dataclasses import dataclass

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.workflow.cycling.axis import Interval


@dataclass(frozen=True)
class Integers:
    """The `Axis` of integer cycling."""

    lowest = -(10**18) + 1
    highest = 10**18 - 1
    grain = Interval(1)

    def read(self, text: str) -> int:
        if not re.fullmatch(r"[+-]?[0-9]{1,18}", text):
            raise Invalid(
                f"{quoted(text)} is not an integer cycle point. Write a whole number, such as 1."
            )
        return int(text)

    def format(self, point: int) -> str:
        return str(point)

    def step(self, text: str) -> Interval:
        if not re.fullmatch(r"[+-]?P[0-9]{1,18}", text):
            raise Invalid(
                f"{quoted(text)} is not an integer interval. Write P and a number, such as P1."
            )
        return Interval(int(text.replace("P", "")))

    def add(self, point: int, step: Interval) -> int:
        return point + step.units

    def length(self, step: Interval) -> int:
        return step.units

    def floor(self, point: int) -> int:
        return point
