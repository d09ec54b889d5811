"""Rules, times and zones as people type them, right and wrong."""

import random
import re
from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import pytest

from tockwork_server.errors import Invalid
from tockwork_tasks.clockwork.rules import parse_rule, parse_time, parse_zone, zones

BERLIN = ZoneInfo("Europe/Berlin")
ANCHOR = datetime.fromisoformat("2026-01-27T12:10:00.7+01:00")
FIELDS = {"minute", "hour", "day of month", "month", "day of week", "rule"}

SPELLINGS = {
    "EVERY Day At 6:30 P.M.": "Every day at 18:30",
    "at 9am every day": "Every day at 09:00",
    "once a day at 7 o'clock": "Every day at 07:00",
    "every day at 12 noon": "Every day at 12:00",
    "every night at 2am": "Every day at 02:00",
    "every().day.at(09:00).at(17:00)": "Every day at 09:00 and 17:00",
    "every mon, wed, and fri at 9, 12 & 17": (
        "Every Monday, Wednesday and Friday at 09:00, 12:00 and 17:00"
    ),
    "every mon-fri at 6.30pm": "Every Monday to Friday at 18:30",
    "weekdays at 8:15": "Every Monday to Friday at 08:15",
    "every weekend at 10": "Every Saturday and Sunday at 10:00",
    "weekly on sundays at 3": "Every Sunday at 03:00",
    "every other monday at 9": "Every 2 weeks on Monday at 09:00",
    "every 14 days": "Every 14 days at 12:10",
    "every second tuesday of the month at 10": "Every month on the second Tuesday at 10:00",
    "on the 1st and 15th of every month at 9": "Every month on the 1st and the 15th at 09:00",
    "monthly on the first and third monday at 9": (
        "Every month on the first Monday and the third Monday at 09:00"
    ),
    "every().month.on(last).at(18:00)": "Every month on the last day at 18:00",
    "every(12).months.on(1).at(9)": "Every year in February on the 1st at 09:00",
    "yearly at 9": "Every year in January on the 27th at 09:00",
    "every hour and 30 minutes": "Every 90 minutes",
    "every quarter hour": "Every 15 minutes",
    "every five minutes": "Every 5 minutes",
    "every hour on the hour": "Every hour at :00",
    "in 1 hour and 30 minutes": "Once, on Tuesday 27 January 2026 at 13:40",
    "in 1h30m": "Once, on Tuesday 27 January 2026 at 13:40",
    "in an hour and a half": "Once, on Tuesday 27 January 2026 at 13:40",
    "in .5 hours": "Once, on Tuesday 27 January 2026 at 12:40",
    "in 3 months": "Once, on Monday 27 April 2026 at 12:10",
    "on 15 June 2027 at 9am": "Once, on Tuesday 15 June 2027 at 09:00",
    "Jan 15 at 3pm": "Once, on Friday 15 January 2027 at 15:00",
    "on the 27th of January, 18:30": "Once, on Tuesday 27 January 2026 at 18:30",
    "Feb. 29th at noon": "Once, on Tuesday 29 February 2028 at 12:00",
    "at(5 March 9am)": "Once, on Thursday 5 March 2026 at 09:00",
    "5 march": "Once, on Thursday 5 March 2026 at 00:00",
    "2027-06-15 09:00": "Once, on Tuesday 15 June 2027 at 09:00",
    "at('2026-10-25T01:30Z')": (
        "Once, on Sunday 25 October 2026 at 02:30 (after the clocks go back)"
    ),
    '"0\u00a02 * * *"\r\n': "Every day at 02:00",
    "0 9-9 * * *": "Every day at 09:00",
    "0 0 21 * * *": "Every day at 21:00",
    "0 0 1-31 * 1": "Every day at 00:00",
    "0 */2 * * *": "Every 2 hours from 00:00 to 22:00",
    "0 9 * * Friday-Sunday": "At 09:00 on Friday to Sunday",
    "*/20 0,7 9-11 * * *": "At seconds 0, 20 and 40 of minutes 0 and 7 of hours 9 to 11",
}


@pytest.mark.parametrize(("text", "words"), SPELLINGS.items())
def test_a_natural_spelling_is_understood(text, words):
    assert parse_rule(text, BERLIN, ANCHOR).words == words


@pytest.mark.parametrize(
    ("text", "field", "cause"),
    [
        ("0 22-2 * * *", "hour", "Write 22-23,0-2"),
        ("0 2 * * * backup", "day of week", "the first is the second"),
        ("61 * * * * *", "rule", "second field"),
        ("R 1 1 1 1", "minute", "cannot be read"),
        ("0 0 31 4,6 *", "day of month", "never fires"),
        ("@dayly", "rule", "Did you mean '@daily'"),
        ("every night at 11", "hour", "Add am or pm"),
        ("march 5 at 3", "hour", "Add am or pm"),
        ("feb 30 at 3pm", "rule", "no such date"),
        ("every day at 13pm", "hour", "outside 1 to 12"),
        ("every day at 9:60", "minute", "outside 0 to 59"),
        ("every day at 9am UTC", "rule", "belongs in 'zone'"),
        ("every 2 hours at 9", "rule", "at :15"),
        ("every monday at 9 and friday at 5", "rule", "one list"),
        ("every week on mondy", "day of week", "Did you mean 'Monday'"),
        ("every month on the 32nd", "day of month", "1 to 31"),
        ("every year on feb 30", "day of month", "at most 29"),
        ("every 2 weekdays", "rule", "Write such as"),
        ("every(-2).days", "rule", "Write such as"),
        ("every(2.days", "rule", "brackets"),
        ("every 1.5 days", "rule", "smaller unit"),
        ("every \u0663 days", "rule", "Write such as"),
        ("in 999999999999999999999 years", "rule", "100 years"),
        ("at(9999-12-31 23:59)", "rule", "outside 1970 to 2299"),
        pytest.param("1," * 10**6, "rule", "at most 1000", id="very long"),
    ],
)
def test_a_wrong_rule_is_refused_with_its_cause(text, field, cause):
    with pytest.raises(Invalid, match=re.escape(cause)) as refusal:
        parse_rule(text, BERLIN, ANCHOR)
    assert refusal.value.field == field


@pytest.mark.parametrize(
    ("text", "daily"),
    [
        ("0 2 * * *", time(2)),
        ("30 0 9 1-31 1-12 0-6", time(9, 0, 30)),
        ("every day at 6:30pm", time(18, 30)),
        ("every mon-sun at 7", time(7)),
        ("daily", time(12, 10)),
        ("0 2,3 * * *", None),
        ("0 2 * * 1-5", None),
        ("0 2 * 1-11 *", None),
        ("every 2 days at 7", None),
        ("every 24 hours", None),
        ("in 1 day", None),
    ],
)
def test_only_a_rule_that_fires_once_on_every_day_is_daily(text, daily):
    assert parse_rule(text, BERLIN, ANCHOR).daily == daily


def test_a_rule_that_leaves_nothing_open_has_times_before_its_anchor():
    week_before = datetime(2026, 1, 20, 12, tzinfo=UTC)
    assert parse_rule("every day at 9", BERLIN, ANCHOR).count(week_before, ANCHOR) == 7
    assert parse_rule("every 2 days at 9", BERLIN, ANCHOR).count(week_before, ANCHOR) == 0


def test_a_day_from_now_keeps_the_wall_time_and_24_hours_do_not():
    anchor = datetime(2026, 3, 28, 12, tzinfo=BERLIN)
    assert parse_rule("in 1 day", BERLIN, anchor).next_after(anchor).hour == 12
    assert parse_rule("in 24 hours", BERLIN, anchor).next_after(anchor).hour == 13


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2027-06-15T09:00:00+02:00", "2027-06-15T09:00:00+02:00"),
        (" 2027-6-15  9:00 ", "2027-06-15T09:00:00+02:00"),
        ("2027/06/15 9am", "2027-06-15T09:00:00+02:00"),
        ("20270615T070000Z", "2027-06-15T09:00:00+02:00"),
        ("2027-06-15t07:00:00,25z", "2027-06-15T09:00:00.250000+02:00"),
        ("2027-06-15 02:00 -0500", "2027-06-15T09:00:00+02:00"),
        ("2027-06-15 07:00 UTC", "2027-06-15T09:00:00+02:00"),
        ("June 15th, 2027 at 9:30 PM", "2027-06-15T21:30:00+02:00"),
        ("2027-06-15", "2027-06-15T00:00:00+02:00"),
        ("2026-03-29 02:30", "2026-03-29T03:00:00+02:00"),
        ("2026-10-25 02:30", "2026-10-25T02:30:00+02:00"),
    ],
)
def test_a_time_is_read_as_typed(text, expected):
    assert parse_time(text, BERLIN, field="until").isoformat() == expected


def test_times_in_a_repeated_hour_compare_by_real_time():
    first = parse_time("2026-10-25T02:50+02:00", BERLIN, field="start")
    assert first < parse_time("2026-10-25T02:10+01:00", BERLIN, field="end")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2027", "ambiguous"),
        ("2027-06-15 09:00 CST", "several meanings"),
        ("2027-02-30", "no such date"),
        ("2027-06-15 24:30", "outside 0 to 23"),
        ("09:00", "needs a year"),
        ("0001-01-01", "outside 1970"),
    ],
)
def test_a_doubtful_time_is_refused_with_its_cause(text, cause):
    with pytest.raises(Invalid, match=cause) as refusal:
        parse_time(text, BERLIN, field="until")
    assert refusal.value.field == "until"


def test_a_zone_is_found_in_any_case():
    assert parse_zone(" america/new york ").key == "America/New_York"


@pytest.mark.parametrize("name", ["Europe/Berlln", "berlin", "Germany/Berlin"])
def test_a_misspelt_zone_gets_the_nearest_name(name):
    with pytest.raises(Invalid, match="Did you mean 'Europe/Berlin'"):
        parse_zone(name)


@pytest.mark.parametrize("name", ["", "localtime", "Europe", "../zone.tab", "+02:00", "\0"])
def test_what_is_no_zone_is_refused(name):
    with pytest.raises(Invalid) as refusal:
        parse_zone(name)
    assert refusal.value.field == "zone"


def test_the_default_zone_is_this_computers_by_name(monkeypatch):
    monkeypatch.setattr(zones, "get_localzone_name", lambda: "Asia/Tokyo")
    assert parse_zone(None).key == "Asia/Tokyo"


def test_any_text_is_a_rule_or_a_refusal():
    rng = random.Random(1)
    seeds = [re.findall(r"\d+|[^\W\d]+|.", text) for text in SPELLINGS]
    odd = ["", "0", "31", "99", "2299", "9999", "9" * 400, "\u0663", "\u00b2", "\0", "\ud800", "#"]
    pieces = [piece for seed in seeds for piece in seed] + odd * 20 + list("*/-,:.?LW") * 10
    anchors = [ANCHOR, datetime(1970, 1, 1, tzinfo=UTC), datetime(2299, 12, 31, 23, tzinfo=UTC)]
    accepted, fields = 0, set()
    for _ in range(4000):
        parts, anchor = list(rng.choice(seeds)), rng.choice(anchors)
        for _ in range(rng.choice([1, 1, 3])):
            at = rng.randrange(len(parts))
            parts[at : at + rng.randrange(2)] = [rng.choice(pieces)]
        try:
            rule = parse_rule("".join(parts), BERLIN, anchor)
        except Invalid as refusal:
            fields.add(refusal.field)
            continue
        following = rule.next_after(anchor)
        assert rule.words
        assert following is None or following > anchor
        assert rule.next_after(datetime.max.replace(tzinfo=UTC)) is None
        accepted += 1
    assert accepted > 100
    assert fields <= FIELDS
