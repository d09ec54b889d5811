from tockwork_server.namespace import Namespace, Retention
from tockwork_tasks.plan import handlers, queries
from tockwork_tasks.plan.service import Drivers
from tockwork_tasks.plan.tables import TABLES

namespace = Namespace(
    "plan",
    [handlers],
    tables=TABLES,
    services=[Drivers],
    retention=Retention(lambda hub, tx, before: queries.delete_ended_before(tx, before)),
)
