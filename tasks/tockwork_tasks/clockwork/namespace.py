from tockwork_server.namespace import Namespace, Retention
from tockwork_tasks.clockwork import clock_steps, handlers, metrics, outcomes, upgrade
from tockwork_tasks.clockwork.model import ORIGIN
from tockwork_tasks.clockwork.overdue import OverdueWatch
from tockwork_tasks.clockwork.tables import TABLES, runs
from tockwork_tasks.clockwork.timer import Timer

namespace = Namespace(
    ORIGIN,
    [handlers],
    tables=TABLES,
    duties=[Timer, OverdueWatch],
    on_jobs=outcomes.on_jobs,
    concurrent=True,
    on_clock=clock_steps.go_on_from_now,
    retention=Retention(outcomes.prune, [runs.c.job]),
    metrics=metrics.collect,
    affected={"0.1.0": upgrade.affected},
)
