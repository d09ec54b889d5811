from tockwork_server.namespace import Namespace
from tockwork_tasks.job import handlers
from tockwork_tasks.job.screen import screen
from tockwork_tasks.job.watchdog import Watchdog

namespace = Namespace("job", [handlers], services=[Watchdog], screen=screen)
