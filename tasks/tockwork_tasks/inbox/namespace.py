from tockwork_server.namespace import Namespace
from tockwork_server.notices.courier import Courier
from tockwork_tasks.inbox import handlers, notify

namespace = Namespace("inbox", [handlers], services=[Courier], job_types=[notify.job_type])
