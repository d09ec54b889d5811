from tockwork_server.namespace import Namespace
from tockwork_tasks.job import handlers, upgrade
from tockwork_tasks.job.screen import screen
from tockwork_tasks.job.watchdog import Watchdog

namespace = Namespace(
    "job", [handlers], duties=[Watchdog], screen=screen, affected={"0.1.0": upgrade.affected}
)
