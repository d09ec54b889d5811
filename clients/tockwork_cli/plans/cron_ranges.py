"""cronie's random ranges, such as `0~30`, which stand for one value that is picked once."""

import random
import re

from tockwork_tasks.clockwork.rules import cron_fields
from tockwork_tasks.clockwork.rules.cron_fields import Field

_FIELDS = (
    cron_fields.MINUTE,
    cron_fields.HOUR,
    cron_fields.DAY_OF_MONTH,
    cron_fields.MONTH,
    cron_fields.DAY_OF_WEEK,
)
_RANGE = re.compile(r"(\w*)~(\w*)")


def with_choices_made(rule: str, seed: str) -> str:
    """The rule with a value for each random range. The same seed picks the same. Raises Invalid."""
    if rule.startswith("@"):
        return rule
    dice = random.Random(seed)
    return " ".join(
        ",".join(_picked(field, item, dice) for item in text.split(","))
        for field, text in zip(_FIELDS, rule.split(), strict=True)
    )


def _picked(field: Field, item: str, dice: random.Random) -> str:
    if not (ends := _RANGE.fullmatch(item)):
        return item
    low = field.value(ends[1]) if ends[1] else field.low
    high = field.value(ends[2]) if ends[2] else field.high
    if low > high:
        raise field.refusal(f"the range {item!r} runs backwards")
    # Of this module, only random() is sure to give the same in every version of Python.
    return str(low + int(dice.random() * (high - low + 1)))
