from tockwork_server.namespace import Namespace, Retention
from tockwork_tasks.broadcast import handlers, records

namespace = Namespace("broadcast", [handlers], retention=Retention(records.prune))
