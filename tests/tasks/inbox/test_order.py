"""The order of the inbox."""

import pytest

from tockwork_server.errors import Invalid
from tockwork_server.notices.inbox import Notice


async def test_a_failure_that_is_back_stands_above_its_recovery_on_every_page(live_on_each):
    live = live_on_each

    def post(*kinds):
        return live.hub.store.write(
            lambda tx: [live.hub.inbox.post(tx, Notice(kind, "Audit", "Look.")) for kind in kinds]
        )

    await post("schedule.failed")
    await post("schedule.dropped", "schedule.recovered")
    await post("schedule.failed")
    kinds, more = [], {}
    while more != {"cursor": None}:
        page = await live.call("inbox.list", limit=1, **more)
        kinds += [each["kind"] for each in page["items"]]
        more = {"cursor": page["next"]}
    assert kinds == ["schedule.failed", "schedule.recovered", "schedule.dropped"]
    with pytest.raises(Invalid, match="cursor"):
        await live.call("inbox.list", cursor="7")
