from tockwork_server.namespace import Namespace
from tockwork_tasks.node import handlers

namespace = Namespace("node", [handlers])
