"""Names that look the same are the same, or are refused."""

import pytest

from tockwork_server.errors import Invalid

COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"
PUTS = {
    "clockwork": {"rule": "@daily", "command": "noop"},
    "plan": {"plan": [{"task": "job.list"}]},
    "queue": {"limit": 1},
    "workflow": {"definition": {"graph": "a", "tasks": {"a": {"command": "noop"}}}},
}


async def test_two_spellings_make_one_thing_and_unseen_blanks_make_none(live):
    for kind, args in PUTS.items():
        for name in (DECOMPOSED, COMPOSED):
            assert (await live.call(f"{kind}.put", name=name, **args))["name"] == COMPOSED
        for name in ("a ", "a\u00a0", "\u3000a", "a\u200b", "\ufeffa"):
            with pytest.raises(Invalid, match=r"blank|letters"):
                await live.call(f"{kind}.put", name=name, **args)
    await live.call("job.submit_many", jobs=[{"command": "noop", "queue": DECOMPOSED}])
    assert [job["queue"] for job in (await live.call("job.list"))["items"]] == [COMPOSED]


async def test_a_node_is_named_as_a_computer_is(start_hub):
    with pytest.raises(Invalid, match="cannot name a node"):
        await start_hub(node="a b/!")
