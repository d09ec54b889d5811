from tockwork_server.namespace import Namespace, Retention
from tockwork_tasks.broadcast import handlers, records
from tockwork_tasks.broadcast.screen import screen

namespace = Namespace("broadcast", [handlers], retention=Retention(records.prune), screen=screen)
