"""A delivery is given up by the cause of its failures, whatever their words."""

import pytest

from tockwork_server.notices import deliveries
from tockwork_server.notices.notifiers import Failure, FailureCause
from tockwork_tasks.inbox import sending

SILENCE, OTHER = FailureCause.NO_ANSWER, FailureCause.OTHER


@pytest.mark.parametrize(
    ("failures", "is_given_up"),
    [
        ([Failure("Old words.", SILENCE), Failure("New words.", SILENCE)], True),
        ([Failure("Same.", OTHER), Failure("Same.", SILENCE)], False),
        ([Failure("Same.", OTHER), Failure("Same.", OTHER)], False),
    ],
)
async def test_only_the_same_final_cause_twice_gives_up(live_on_each, failures, is_given_up):
    def fail_each(tx):
        deliveries.add(tx, 1, "hook", deliveries.Message("Title", "Body"), tx.now)
        for failure in failures:
            sending.record(tx, sending.next_for(tx, "hook", 0), failure)
        return sending.next_for(tx, "hook", 0) is None

    assert await live_on_each.hub.store.write(fail_each) == is_given_up
