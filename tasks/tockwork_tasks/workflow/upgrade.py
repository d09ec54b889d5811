"""The workflows that the upgrade from 0.1.0 affects."""

from collections.abc import Iterator
from itertools import groupby

import sqlalchemy as sa

from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader
from tockwork_tasks.upgrade import lost_rights
from tockwork_tasks.workflow.definition.settings import ENVIRONMENT
from tockwork_tasks.workflow.tables import broadcast_history, broadcasts, runs, versions


def affected(hub: Parts, db: Reader) -> Iterator[str]:
    yield from _with_an_operators_variables(db)
    of_operators = sa.select(versions).where(versions.c.role != "admin")
    query = of_operators.join(runs, runs.c.name == versions.c.workflow).where(
        runs.c.current, versions.c.version.in_([runs.c.version, runs.c.latest])
    )
    found = (
        line
        for row in db.all(query.order_by(versions.c.workflow))
        for task in row.definition.get("tasks", {}).values()
        if "command" in task
        for line in lost_rights(
            hub, f"The workflow {row.workflow!r}", row.role, task["command"], task.get("args")
        )
    )
    yield from dict.fromkeys(found)


def _with_an_operators_variables(db: Reader) -> Iterator[str]:
    used = sa.union(
        *(
            sa.select(runs.c.name, table.c.item)
            .join(table, table.c.run == runs.c.id)
            .where(table.c.section == ENVIRONMENT, table.c.role != "admin")
            for table in (broadcasts, broadcast_history)
        )
    )
    for name, rows in groupby(sorted(db.all(used)), lambda row: row[0]):
        yield (
            f"The workflow {name!r} has had variables broadcast by an operator. That is now "
            "refused, and a task that such a value would reach fails to submit. To allow it, write "
            f'"operator variables = {", ".join(row[1] for row in rows)}" under [meta], and reload.'
        )
