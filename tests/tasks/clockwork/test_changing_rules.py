"""What a put does to the anchor, and to rules that only a stored schedule may have."""

from datetime import UTC, datetime

import pytest

from tockwork_server.errors import Invalid
from tockwork_tasks.clockwork import queries
from tockwork_tasks.clockwork.rules import ambiguity_of, parse_rule, parse_zone


def days(shown):
    return [time[:10] for time in shown["times"]]


@pytest.mark.parametrize("rule", ["every 3 months on the 10th at {}", "every other tuesday at {}"])
async def test_a_new_hour_keeps_the_days(tick, rule):
    before = await tick.put(rule.format("9am"), anchor="2027-01-27 12:00")
    after = await tick.put(rule.format("10am"))
    assert (after["anchor"], days(after)) == (before["anchor"], days(before))


@pytest.mark.parametrize("period", ["2 days", "2 weeks", "other tuesday", "3 months on the 2nd"])
@pytest.mark.parametrize(("old", "new"), [("9am", "11pm"), ("11pm", "9am")])
async def test_so_does_one_on_the_other_side_of_the_anchor(tick, period, old, new):
    before = await tick.put(f"every {period} at {old}", anchor="2027-02-02 12:00", missed="none")
    after = await tick.put(f"every {period} at {new}")
    assert set(days(after)[1:4]) < set(days(before))


async def test_a_changed_reminder_counts_from_now(tick):
    await tick.put("in 20 minutes")
    await tick.live_until(600)
    assert (await tick.put("in 30 minutes"))["next"] == "2027-03-01T12:40:00+00:00"


AMBIGUOUS = [
    ("0 15 10 ? * 6L", "in cron it is 'SATL', and in Quartz 'FRIL'", "2027-03-27T10:15"),
    ("0 0 9 ? * 2-6", "'TUE-SAT', and in Quartz 'MON-FRI'", "2027-03-02T09:00"),
    ("0 0 9 ? * 3#2", "'WED#2', and in Quartz 'TUE#2'", "2027-03-10T09:00"),
    ("tomorrow at 3", "am or pm", "2027-03-02T03:00"),
    ("next friday at 4:30", "am or pm", "2027-03-05T04:30"),
    ("in 2 days at 3", "am or pm", "2027-03-03T03:00"),
    ("on 15 June 2027 at 3", "am or pm", "2027-06-15T03:00"),
]


@pytest.mark.parametrize(("rule", "cause", "first"), AMBIGUOUS)
async def test_an_ambiguous_rule_is_refused_unless_it_is_stored(tick, rule, cause, first):
    for refused in tick.put(rule), tick.live.call("clockwork.preview", rule=rule):
        with pytest.raises(Invalid, match=cause):
            await refused
    await tick.put("0 0 1 1 *", paused=True)
    await tick.live.hub.store.write(
        lambda tx: queries.change(tx, queries.get(tx, "tick").id, rule=rule)
    )
    assert cause in ambiguity_of(rule)
    assert (await tick.put(rule, paused=False))["next"][:16] == first


@pytest.mark.parametrize(
    "rule",
    ["0 15 10 ? * FRIL", "0 0 9 ? * mon#2", "0 0 9 * * 5", "0 9 ? * 5", "tomorrow at 03:00"],
)
def test_a_rule_with_one_meaning_is_taken(rule):
    assert parse_rule(rule, parse_zone("UTC"), datetime(2027, 3, 1, tzinfo=UTC)).words
    assert ambiguity_of(rule) is None


async def test_a_pause_needs_am_or_pm_too(tick):
    await tick.put()
    with pytest.raises(Invalid, match="am or pm") as refused:
        await tick.call("pause", until="tomorrow at 3")
    assert refused.value.field == "until"
