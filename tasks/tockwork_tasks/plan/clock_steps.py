"""What a large step back of the clock means for plans."""

from tockwork_server.clock_steps import Correction
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Tx
from tockwork_tasks.plan.tables import proposals, runs


def shift_waits(hub: Parts, tx: Tx, correction: Correction) -> None:
    correction.shift(tx, runs.c.lease, runs.c.state == "running")
    correction.shift(tx, proposals.c.expires, correction.is_ahead(proposals.c.created))
