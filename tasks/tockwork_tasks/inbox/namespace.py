from tockwork_server.namespace import Namespace
from tockwork_tasks.inbox import handlers, managing, notify
from tockwork_tasks.inbox.audience import DesktopWatch
from tockwork_tasks.inbox.dispatcher import Dispatcher

namespace = Namespace(
    "inbox", [handlers, managing], services=[Dispatcher, DesktopWatch], job_types=notify.job_types
)
