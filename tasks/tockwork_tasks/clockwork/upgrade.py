"""The schedules that the upgrade from 0.1.0 affects."""

import re
from collections.abc import Iterator

from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader
from tockwork_tasks.clockwork.model import Schedule
from tockwork_tasks.clockwork.rules.parse import ambiguity_of
from tockwork_tasks.clockwork.tables import schedules
from tockwork_tasks.upgrade import lost_rights

_IMPORTED = re.compile(r"cron: [\w./-]*")  # and then perhaps a password


def affected(hub: Parts, db: Reader) -> Iterator[str]:
    for each in (Schedule(*row) for row in db.all(schedules.select().order_by(schedules.c.name))):
        what = f"The schedule {each.name!r}"
        if each.command == "shell" and (start := _IMPORTED.match(each.name)):
            what = f"The schedule {start[0] + '...'!r}, with the rule {each.rule!r},"
            yield (
                f"{what} came from a crontab, so its name shows its arguments to every role and "
                "notifier. Delete it, and import the crontab again."
            )
        if (each.next is not None or each.paused) and (cause := ambiguity_of(each.rule)):
            yield f"{what} fires as before, but may not mean what you wanted. {cause}"
        yield from lost_rights(hub, what, each.role, each.command, each.options["args"])
