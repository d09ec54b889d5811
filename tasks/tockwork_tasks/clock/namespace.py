from tockwork_server.namespace import Namespace
from tockwork_tasks.clock.watch import ClockWatch

namespace = Namespace("clock", duties=[ClockWatch])
