"""The actions for a node that is away, and for the work that waits for it."""

import re

import pytest

from tests.support.advice import follow, notice_of, why_of_job
from tests.support.clusters import begun, start_nodes
from tests.support.workflows import Workflow

pytestmark = pytest.mark.system  # `follow` runs tockwork


async def test_a_silent_node_is_listed_and_forgotten(serve, start_hub, postgres, gate):
    database = postgres.new_store()
    [beta] = start_nodes(serve, database, beta="lease = 3")
    id, _ = begun(beta, gate.wait)
    beta.kill()
    alpha = await start_hub(node="alpha", database=database)
    listed = await follow(alpha, await notice_of(alpha, "node.silent"), "node.silent", "node.list")
    assert re.search(r"beta +down", listed)
    await follow(alpha, await why_of_job(alpha, id, "node_down"), "node_down", "node.forget")
    assert await alpha.state_of(id) == "lost"


async def test_a_job_is_moved_once_a_node_is_the_master(start_hub, postgres):
    database = postgres.new_store()
    await (await start_hub("beta", node="beta", database=database)).stop()
    alpha = await start_hub(node="alpha", database=database, settings="node.master = false")
    id = (await alpha.call("job.submit", command="noop", node="beta", transfer=True))["id"]
    await follow(alpha, await why_of_job(alpha, id, "node_down"), "node_down", "node.settings")
    assert (await alpha.ended(id))["node"] == "alpha"


async def test_a_run_on_a_condemned_node_leads_to_that_node(start_hub):
    live = await start_hub(node="alpha")
    flow = await Workflow(live).start("a", play={"paused": True})
    await live.call("node.condemn", name="alpha")
    notice = await notice_of(live, "workflow.stranded")
    assert "waits to move" in await follow(live, notice, "workflow.stranded", "workflow.why")
    assert "condemned" in await follow(live, await flow.why(), "stranded", "node.list")
    await live.call("node.condemn", name="alpha", force=True)
    notice = await notice_of(live, "workflow.stopped")
    assert "# Play" in await follow(live, notice, "workflow.stopped", "workflow.why")
