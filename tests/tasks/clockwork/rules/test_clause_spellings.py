"""Clauses as people type them, and the spellings of other schedulers."""

import re
import subprocess
import sys
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tockwork_server.errors import Invalid
from tockwork_tasks.clockwork.rules import parse_rule

BERLIN = ZoneInfo("Europe/Berlin")
ANCHOR = datetime.fromisoformat("2026-01-27T12:10:00+01:00")  # a Tuesday

SAME = {
    "every 15 minutes from 09:00 to 17:00 on weekdays": [
        "Every 15 Minutes on weekdays, between 9am and 5 P.M.",
        "every weekday from 9 to 17 every 15 minutes",
        "every 15 minutes from 9:00-17:00, Mon-Fri",
        "every 15 minutes from monday to friday from 9:00 until 17:00",
        "every(15).minutes.between(09:00, 17:00).on(weekdays)",
        "@every 15m from 9 to 17 only on weekdays",
    ],
    "every day at 9 except holidays in US": [
        "every day except holidays in the United States at 9am",
        "daily at 9, excluding US holidays",
        "every day at 9 but not on public holidays in U.S.A.",
    ],
    "every day at 9 except 2027-06-15 and sundays": [
        "every day at 9 except June 15th, 2027, sunday",
        "every day at 9 except on 15 june 2027 and on sundays",
        "every day at 9 except 2027/6/15 except sun",
    ],
    "every day at 9 starting 2026-02-02 until 2026-03-05": [
        "every day at 9 from 2026-02-02 to 2026-03-05",
        "every day at 9 starting next monday until march 5",
        "every day starting on monday, ending 5 March 2026 at 9am",
    ],
    "every day at 8, 10 times": ["every day at 8am ten times", "every day at 8 for 10 times"],
}


@pytest.mark.parametrize(("plain", "text"), [(k, text) for k, v in SAME.items() for text in v])
def test_a_natural_spelling_is_the_same_rule(plain, text):
    assert parse_rule(text, BERLIN, ANCHOR).words == parse_rule(plain, BERLIN, ANCHOR).words


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("every weekday at 9 except holidays", "Name one"),
        ("every day at 9 except holidays in Germny", "Did you mean 'Germany'"),
        ("every day at 9 except holidays in DE-XX", "one of BB, BE"),
        ("every day at 9 except 01/02/2027", "ambiguous"),
        ("every day at 9 except 2027-02-30", "no such date"),
        ("every day at 9 except 2027-03-05 to 2027-03-01", "ends before it begins"),
        ("every day at 9 except december 24 and 25", "of that month or of each"),
        ("every day at 9 except sundy", "Did you mean 'Sunday'"),
        ("every hour except 12", "an hour or a day"),
        ("every day 2 and 4pm", "cannot be read"),
        ("every hour from 9 to 5", "am or pm"),
        ("every hour from 9 to 9", "am or pm"),
        ("every day from 9 to 17", "less than a day"),
        ("every hour until 17:00", "from 09:00 to 17:00"),
        ("every hour until friday until monday", "more than one"),
        ("every day at 9am berlin time", "belongs in 'zone'"),
        ("every day at 9, 0 times", "10 times"),
        ("tomorrow at 9am except sundays", "is one time"),
        ("0 9 * * 1 except mondays", "never fires"),
        ("0 9 * * * from 10 to 11", "never fires"),
        ("* * * * * * on weekends except sat, sun", "never fires"),
        ("every day at 9 starting 2028-01-01 until 2027-01-01", "ends before it starts"),
    ],
)
def test_a_wrong_clause_is_refused_with_its_cause(text, cause):
    with pytest.raises(Invalid, match=re.escape(cause)):
        parse_rule(text, BERLIN, ANCHOR)


@pytest.mark.parametrize(
    ("text", "dialect", "ours"),
    [
        ("0 15 10 ? * 6L *", "Quartz", "15 10 * * FRIL"),
        ("0 0 12 ? * 2-6 2027", "Quartz", "0 12 * * MON-FRI starting 2027-01-01 until 2027-12-31"),
        ("0 0 12 * * 2 *", "Quartz", None),
        ("0 0 12 L-2 * ? *", "Quartz", None),
        ("cron(0/5 8-17 ? * 2#1 *)", "AWS", "0/5 8-17 * * MON#1"),
        ("0 12 * * ? *", "AWS", "0 12 * * *"),
        ("rate(5 minutes)", "AWS", "every 5 minutes"),
        ("rate(1 day)", "AWS", "every 24 hours"),
        ("H/15 * * * *", "Jenkins", None),
        ("0 H(0-7) * * 1-5", "Jenkins", None),
        ("OnCalendar=Mon..Fri *-*-* 09:00:00", "systemd", "0 9 * * MON-FRI"),
        ("*-*-01 02:30:15", "systemd", "15 30 2 1 * *"),
        ("OnCalendar=weekly", "systemd", "0 0 * * MON"),
        ("Mon *-*-1..7 09:00", "systemd", None),
    ],
)
def test_another_dialect_is_named_with_our_spelling_if_that_is_certain(text, dialect, ours):
    with pytest.raises(Invalid, match=dialect) as refusal:
        parse_rule(text, BERLIN, ANCHOR)
    offered = re.search("Here it is written '(.+)'", refusal.value.message)
    assert (offered and offered[1]) == ours


def test_a_rule_without_holidays_does_not_import_them():
    script = """
import sys, datetime, zoneinfo
import tockwork_tasks.clockwork.namespace
from tockwork_tasks.clockwork.rules import parse_rule
now = datetime.datetime.now(datetime.UTC)
for rule in "every business day at 9 except the 1st", "@daily except holidays in DE":
    parse_rule(rule, zoneinfo.ZoneInfo("UTC"), now).words
    print("holidays" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"False", b"True"]


@pytest.mark.parametrize(("place", "code"), [("England", "GB-ENG"), ("New York", "US-NY")])
def test_a_region_by_name_is_answered_with_its_code(place, code):
    with pytest.raises(Invalid, match=f"Did you mean '{code}'"):
        parse_rule(f"@daily except holidays in {place}", BERLIN, ANCHOR)
