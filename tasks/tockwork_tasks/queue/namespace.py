from tockwork_server.namespace import Namespace
from tockwork_tasks.queue import handlers

namespace = Namespace("queue", [handlers])
