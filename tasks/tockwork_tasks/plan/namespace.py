from tockwork_server.namespace import Namespace, Retention
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Tx
from tockwork_tasks.plan import clock_steps, handlers, queries, upgrade
from tockwork_tasks.plan.apply import handlers as apply_handlers
from tockwork_tasks.plan.drivers import Drivers
from tockwork_tasks.plan.proposals import handlers as proposal_handlers
from tockwork_tasks.plan.proposals import queries as proposals
from tockwork_tasks.plan.screen import screen
from tockwork_tasks.plan.tables import TABLES


def _prune(hub: Parts, tx: Tx, before: float) -> bool:
    return queries.delete_ended_before(tx, before) or proposals.delete_ended_before(tx, before)


namespace = Namespace(
    "plan",
    [handlers, apply_handlers, proposal_handlers],
    tables=TABLES,
    services=[Drivers],
    on_clock=clock_steps.shift_waits,
    retention=Retention(_prune),
    screen=screen,
    affected={"0.1.0": upgrade.affected},
)
