"""What the tables of settings are made of."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from tockwork_tasks.workflow.reader.values import SettingKind

ANY = "*"


class Support(Enum):
    ACTED_ON = "acted on"
    WARNS = "warns"
    BLOCKS = "blocks play"


@dataclass(frozen=True)
class SettingSpec:
    """One setting. `instead` says what tockwork does in place of one that it does not act on.

    `harmless` are the values of such a setting that ask for just what tockwork does anyway.
    """

    kind: SettingKind
    default: Any = None
    choices: tuple[str, ...] = ()
    support: Support = Support.ACTED_ON
    instead: str = ""
    harmless: tuple[Any, ...] = ()

    def warns(self, instead: str, *harmless: Any) -> "SettingSpec":
        return replace(self, support=Support.WARNS, instead=instead, harmless=harmless)

    def blocks(self, instead: str, *harmless: Any) -> "SettingSpec":
        return replace(self, support=Support.BLOCKS, instead=instead, harmless=harmless)


# The names that a section may hold. ANY stands for names of the user's choice.
Table = dict[str, "SettingSpec | Table"]


def spec_at(table: Table, *path: str) -> SettingSpec:
    """The spec of a known setting, as in `spec_at(FLOW, "scheduling", "runahead limit")`."""
    entry = table[path[0]] if path[0] in table else table[ANY]
    return entry if isinstance(entry, SettingSpec) else spec_at(entry, *path[1:])
