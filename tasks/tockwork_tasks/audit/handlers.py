"""audit.*"""

from tockwork_server.handlers import Call, Result, reads
from tockwork_server.store.transaction import Reader
from tockwork_tasks.audit import queries


@reads("audit.list")
def list_changes(db: Reader, call: Call) -> Result:
    return queries.listing(db, call.args)
