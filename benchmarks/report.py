"""A figure, and whether it meets its target."""

from typing import NamedTuple


class Figure(NamedTuple):
    what: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def is_missed(self) -> bool:
        if self.at_least is not None:
            return self.value < self.at_least
        return self.at_most is not None and self.value > self.at_most

    def __str__(self) -> str:
        number = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        line = f"  {self.what:<58}{number:>9} {self.unit:<4}"
        for words, bound in (("at least", self.at_least), ("at most", self.at_most)):
            if bound is not None:
                line += f" {'MISSED' if self.is_missed else 'met':<7}({words} {bound:g})"
        return line.rstrip()
