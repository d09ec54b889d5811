from tockwork_server.namespace import Namespace
from tockwork_tasks.rpc import handlers

namespace = Namespace("rpc", [handlers])
