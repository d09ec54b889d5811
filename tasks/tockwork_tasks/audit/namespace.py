from tockwork_server.namespace import Namespace
from tockwork_tasks.audit import handlers

namespace = Namespace("audit", [handlers])
