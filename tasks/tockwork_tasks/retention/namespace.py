from tockwork_server.namespace import Namespace
from tockwork_tasks.retention.pruner import Pruner

namespace = Namespace("retention", duties=[Pruner])
