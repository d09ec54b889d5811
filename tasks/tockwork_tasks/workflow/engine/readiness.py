"""Whether an instance's prerequisites are met, at a cost that does not grow with their number.

`progress` has an entry for each group that was looked at, by its place in the condition: for `and`,
how many of its parts are known to be met; for `or`, that none of its plain outputs was done. Each
output that follows comes as `news`, so nothing is looked up twice.
"""

from collections.abc import Callable

from tockwork_tasks.workflow.definition.conditions import AllOf, AnyOf, Condition
from tockwork_tasks.workflow.definition.instances import Output


def is_ready(
    condition: Condition[Output],
    is_done: Callable[[Output], bool],
    news: Output | None,
    progress: dict[str, int],
    place: str = "",
) -> bool:
    if isinstance(condition, AllOf):
        parts, met = condition.parts, progress.get(place, 0)
        while met < len(parts) and is_ready(parts[met], is_done, news, progress, f"{place}.{met}"):
            progress.pop(f"{place}.{met}", None)
            progress[place] = met = met + 1
        return met == len(parts)
    if isinstance(condition, AnyOf):
        looked = place in progress
        progress[place] = 0
        return any(
            part == news
            if looked and isinstance(part, Output)
            else is_ready(part, is_done, news, progress, f"{place}.{index}")
            for index, part in enumerate(condition.parts)
        )
    return is_done(condition)
