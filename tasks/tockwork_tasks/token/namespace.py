from tockwork_server.namespace import Namespace
from tockwork_tasks.token import handlers

namespace = Namespace("token", [handlers])
