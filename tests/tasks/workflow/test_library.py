"""The definitions that a node has built."""

import asyncio
import gc

from tests.support.waiting import eventually
from tockwork_tasks.workflow.definition.bounds import AS_DEFINED
from tockwork_tasks.workflow.versions import DefinitionCache, DefinitionKey


async def test_a_load_that_fails_after_its_caller_has_gone_logs_no_error(live, caplog):
    library = live.hub.service(DefinitionCache)
    caller = asyncio.create_task(library.load(DefinitionKey("no such version", None, AS_DEFINED)))
    await asyncio.sleep(0)
    caller.cancel()
    await asyncio.wait([caller])
    await eventually(lambda: not library._building)
    del caller
    gc.collect()
    assert [each for each in caplog.records if each.name == "asyncio"] == []
