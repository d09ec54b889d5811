"""A fault of the whole Hub: its store is backed up in the midst of the work, and later restored."""

import time
from contextlib import closing

from chaos import ledger, records
from chaos.ledger import Entry
from chaos.stages import Stage
from tockwork_server.store.urls import open_database

UNFINISHED = ("queued", "running")


def restore(stage: Stage, seconds: float) -> None:
    """The ledger is told what becomes of each job that the backup does not have as ended."""
    for server in stage.servers:
        server.wait_until_up()
    ledger.write(stage.ledger, Entry("backup", "-"))
    stage.backup.make()
    time.sleep(seconds + 1)
    for server in stage.servers:
        server.end()
    before = _jobs(stage)
    stage.backup.put_back()
    kept = _jobs(stage)
    for id in before:
        if (state := kept.get(id, "absent")) in (*UNFINISHED, "absent"):
            ledger.write(stage.ledger, Entry("undone", "-", id, details=(state,)))
    ledger.write(stage.ledger, Entry("restore", "-"))
    for server in stage.servers:
        server.revive()
    for server in stage.servers:
        server.wait_until_up()


def _jobs(stage: Stage) -> dict[int, str]:
    with closing(open_database(stage.url)) as store:
        return records.read(store).jobs
