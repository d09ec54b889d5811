"""RRULEs: the examples of RFC 5545, section 3.8.5.3, and random ones against dateutil's own walk."""

import random
from datetime import UTC, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr

from tockwork_server.errors import Invalid
from tockwork_tasks.clockwork.rules import parse_rule

BERLIN = ZoneInfo("Europe/Berlin")
LONG_AGO, FAR = datetime(1990, 1, 1, tzinfo=UTC), datetime(2299, 1, 1, tzinfo=UTC)


def each_day(first, count, step=1):
    start = datetime.strptime(first, "%y%m%d")  # noqa: DTZ007
    return " ".join(f"{start + timedelta(n * step):%y%m%d}" for n in range(count))


JANUARIES = " ".join(each_day(f"{year}0101", 31) for year in ("98", "99", "00"))
# The first day, the rule, and its days as YYMMDD, all at 09:00 in New York. "..." if it goes on.
RFC_DAYS = [
    ("19970902", "FREQ=DAILY;COUNT=10", each_day("970902", 10)),
    ("19970902", "FREQ=DAILY;UNTIL=19971224T000000Z", each_day("970902", 113)),
    ("19970902", "FREQ=DAILY;INTERVAL=2", each_day("970902", 47, 2) + " ..."),
    ("19970902", "FREQ=DAILY;INTERVAL=10;COUNT=5", "970902 970912 970922 971002 971012"),
    (
        "19980101",
        "FREQ=YEARLY;UNTIL=20000131T140000Z;BYMONTH=1;BYDAY=SU,MO,TU,WE,TH,FR,SA",
        JANUARIES,
    ),
    ("19980101", "FREQ=DAILY;UNTIL=20000131T140000Z;BYMONTH=1", JANUARIES),
    ("19970902", "FREQ=WEEKLY;COUNT=10", each_day("970902", 10, 7)),
    ("19970902", "FREQ=WEEKLY;UNTIL=19971224T000000Z", each_day("970902", 17, 7)),
    ("19970902", "FREQ=WEEKLY;INTERVAL=2;WKST=SU", each_day("970902", 13, 14) + " ..."),
    *(
        ("19970902", f"FREQ=WEEKLY;{end};WKST=SU;BYDAY=TU,TH",
         "970902 970904 970909 970911 970916 970918 970923 970925 970930 971002")
        for end in ("UNTIL=19971007T000000Z", "COUNT=10")
    ),
    ("19970901", "FREQ=WEEKLY;INTERVAL=2;UNTIL=19971224T000000Z;WKST=SU;BYDAY=MO,WE,FR",
     "970901 970903 970905 970915 970917 970919 970929 971001 971003 971013 971015 971017 971027 "
     "971029 971031 971110 971112 971114 971124 971126 971128 971208 971210 971212 971222"),
    ("19970902", "FREQ=WEEKLY;INTERVAL=2;COUNT=8;WKST=SU;BYDAY=TU,TH",
     "970902 970904 970916 970918 970930 971002 971014 971016"),
    ("19970905", "FREQ=MONTHLY;COUNT=10;BYDAY=1FR",
     "970905 971003 971107 971205 980102 980206 980306 980403 980501 980605"),
    ("19970905", "FREQ=MONTHLY;UNTIL=19971224T000000Z;BYDAY=1FR", "970905 971003 971107 971205"),
    ("19970907", "FREQ=MONTHLY;INTERVAL=2;COUNT=10;BYDAY=1SU,-1SU",
     "970907 970928 971102 971130 980104 980125 980301 980329 980503 980531"),
    ("19970922", "FREQ=MONTHLY;COUNT=6;BYDAY=-2MO", "970922 971020 971117 971222 980119 980216"),
    ("19970928", "FREQ=MONTHLY;BYMONTHDAY=-3", "970928 971029 971128 971229 980129 980226 ..."),
    ("19970902", "FREQ=MONTHLY;COUNT=10;BYMONTHDAY=2,15",
     "970902 970915 971002 971015 971102 971115 971202 971215 980102 980115"),
    ("19970930", "FREQ=MONTHLY;COUNT=10;BYMONTHDAY=1,-1",
     "970930 971001 971031 971101 971130 971201 971231 980101 980131 980201"),
    ("19970910", "FREQ=MONTHLY;INTERVAL=18;COUNT=10;BYMONTHDAY=10,11,12,13,14,15",
     "970910 970911 970912 970913 970914 970915 990310 990311 990312 990313"),
    ("19970902", "FREQ=MONTHLY;INTERVAL=2;BYDAY=TU",
     "970902 970909 970916 970923 970930 971104 971111 971118 971125 980106 ..."),
    ("19970610", "FREQ=YEARLY;COUNT=10;BYMONTH=6,7",
     "970610 970710 980610 980710 990610 990710 000610 000710 010610 010710"),
    ("19970310", "FREQ=YEARLY;INTERVAL=2;COUNT=10;BYMONTH=1,2,3",
     "970310 990110 990210 990310 010110 010210 010310 030110 030210 030310"),
    ("19970101", "FREQ=YEARLY;INTERVAL=3;COUNT=10;BYYEARDAY=1,100,200",
     "970101 970410 970719 000101 000409 000718 030101 030410 030719 060101"),
    ("19970519", "FREQ=YEARLY;BYDAY=20MO", "970519 980518 990517 ..."),
    ("19970512", "FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO", "970512 980511 990517 ..."),
    ("19970313", "FREQ=YEARLY;BYMONTH=3;BYDAY=TH", "970313 970320 970327 980305 980312 ..."),
    ("19970605", "FREQ=YEARLY;BYDAY=TH;BYMONTH=6,7,8", each_day("970605", 13, 7) + " 980604 ..."),
    ("19970902",
     "FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13\r\nEXDATE;TZID=America/New_York:19970902T090000",
     "980213 980313 981113 990813 001013 ..."),
    ("19970913", "FREQ=MONTHLY;BYDAY=SA;BYMONTHDAY=7,8,9,10,11,12,13",
     "970913 971011 971108 971213 980110 980207 980307 980411 980509 980613 ..."),
    ("19961105", "FREQ=YEARLY;INTERVAL=4;BYMONTH=11;BYDAY=TU;BYMONTHDAY=2,3,4,5,6,7,8",
     "961105 001107 041102 ..."),
    ("19970904", "FREQ=MONTHLY;COUNT=3;BYDAY=TU,WE,TH;BYSETPOS=3", "970904 971007 971106"),
    ("19970929", "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-2",
     "970929 971030 971127 971230 980129 980226 980330 ..."),
    ("19970805", "FREQ=WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=MO", "970805 970810 970819 970824"),
    ("19970805", "FREQ=WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=SU", "970805 970817 970819 970831"),
    ("20070115", "FREQ=MONTHLY;BYMONTHDAY=15,30;COUNT=5", "070115 070130 070215 070315 070330"),
]  # fmt: skip
HOURS = "BYHOUR=9,10,11,12,13,14,15,16"
TWENTIES = " ".join(f"{h:02}{m:02}" for h in range(9, 17) for m in (0, 20, 40)) + " 0900 0920 ..."
RFC_TIMES = [
    # It is to end at 17:00 in New York, which is 21:00 in UTC and not, as the RFC prints, 17:00.
    ("FREQ=HOURLY;INTERVAL=3;UNTIL=19970902T210000Z", "0900 1200 1500"),
    ("FREQ=MINUTELY;INTERVAL=15;COUNT=6", "0900 0915 0930 0945 1000 1015"),
    ("FREQ=MINUTELY;INTERVAL=90;COUNT=4", "0900 1030 1200 1330"),
    (f"FREQ=DAILY;{HOURS};BYMINUTE=0,20,40", TWENTIES),
    (f"FREQ=MINUTELY;INTERVAL=20;{HOURS}", TWENTIES),
]


def times_of(text, count, zone=BERLIN, anchor=LONG_AGO):
    return list(islice(parse_rule(text, zone, anchor).between(LONG_AGO, FAR), count))


def in_new_york(first, rule, expected):
    text = f"DTSTART;TZID=America/New_York:{first}T090000\r\nRRULE:{rule}"
    wanted = expected.removesuffix(" ...").split()
    return times_of(text, len(wanted) + (not expected.endswith("..."))), wanted


@pytest.mark.parametrize(("first", "rule", "days"), RFC_DAYS, ids=[row[1] for row in RFC_DAYS])
def test_an_example_of_the_rfc_has_its_days(first, rule, days):
    times, wanted = in_new_york(first, rule, days)
    assert [f"{time:%y%m%d %H:%M}" for time in times] == [f"{day} 09:00" for day in wanted]
    assert times[0].tzinfo.key == "America/New_York"


@pytest.mark.parametrize(("rule", "expected"), RFC_TIMES, ids=[row[0] for row in RFC_TIMES])
def test_an_example_of_the_rfc_has_its_times(rule, expected):
    times, wanted = in_new_york("19970902", rule, expected)
    assert [f"{time:%H%M}" for time in times] == wanted


def random_rrule(rng):
    frequency = rng.choice(
        ["SECONDLY", "MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"]
    )
    parts = [f"INTERVAL={rng.choice([1, 7, 11])}", "WKST=SU", "COUNT=12", "BYMINUTE=0,35"]
    parts += ["BYSECOND=5,10", "BYHOUR=0,13"]
    days = ["BYDAY=MO,SA"] if frequency in ("SECONDLY", "WEEKLY") else ["BYMONTHDAY=1,-2"]
    if frequency in ("MONTHLY", "YEARLY"):
        days += ["BYDAY=2TU,-1FR", "BYDAY=SU;BYMONTH=2,12", "BYMONTH=3,4"]
    if frequency == "YEARLY":
        days += ["BYWEEKNO=1,-1", "BYYEARDAY=60,-1"]
    chosen = rng.sample(parts, rng.randrange(4)) + rng.sample(days, rng.randrange(2))
    return ";".join([f"FREQ={frequency}", *chosen])


@pytest.mark.parametrize("seed", range(80))
def test_a_random_rule_has_the_times_of_dateutil(seed):
    rng = random.Random(seed)
    start = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=rng.randrange(10**8))
    text = f"DTSTART:{start:%Y%m%dT%H%M%S}Z\nRRULE:{random_rrule(rng)}"
    assert times_of(text, 15) == list(islice(rrulestr(text), 15)), text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "DTSTART:20260328T023000 FREQ=DAILY;COUNT=3",
            "28 02:30+0100, 29 03:00+0200, 30 02:30+0200",
        ),
        (
            "DTSTART:20261024T023000 FREQ=DAILY;COUNT=3",
            "24 02:30+0200, 25 02:30+0200, 26 02:30+0100",
        ),
        (
            "DTSTART:20261025T013000 FREQ=HOURLY;COUNT=3",
            "25 01:30+0200, 25 02:30+0200, 25 02:30+0100",
        ),
        (
            "DTSTART:20260105T090000 FREQ=DAILY;COUNT=3 EXDATE:20260105T090000",
            "06 09:00+0100, 07 09:00+0100",
        ),
        (
            "DTSTART:20260105T090000 FREQ=DAILY;UNTIL=20260107 except tuesday",
            "05 09:00+0100, 07 09:00+0100",
        ),
        (
            "DTSTART:20260126T090000 FREQ=MONTHLY;BYDAY=MO,1TU;COUNT=3",
            "26 09:00+0100, 02 09:00+0100, 03 09:00+0100",
        ),
    ],
)
def test_clock_changes_and_exceptions(text, expected):
    assert ", ".join(f"{time:%d %H:%M%z}" for time in times_of(text, 9)) == expected


def test_without_dtstart_it_starts_at_the_anchor():
    anchor = datetime(2027, 3, 3, 9, tzinfo=BERLIN)
    assert times_of("freq=weekly;count=2", 9, anchor=anchor) == [anchor, anchor + timedelta(7)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", "never fires"),
        ("FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30;COUNT=2", "never fires"),
        ("FREQ=MINUTELY;INTERVAL=2;BYMINUTE=1", "never fires"),
        ("FREQ=DAILY;INTERVAL=7;BYDAY=TU", "never fires"),
        ("FREQ=MONTHLY;BYDAY=MO;BYSETPOS=6", "never fires"),
        ("FREQ=DAILY;INTERVAL=0", "INTERVAL takes 1 to"),
        ("FREQ=DAILY;BYHOURS=9", "Did you mean 'BYHOUR'"),
        ("RRULE:BYDAY=MO", "FREQ must be one of"),
        ("FREQ=WEEKLY;BYDAY=2MO", "needs FREQ=MONTHLY"),
        ("FREQ=MONTHLY;BYDAY=9MO", "no month has"),
        ("FREQ=DAILY;COUNT=2;UNTIL=20270101", "COUNT cannot go with UNTIL"),
        ("FREQ=DAILY;UNTIL=2027-01-01", "no time such as 20270615"),
        ("RRULE:FREQ=DAILY RDATE:20270101", "no line but EXDATE"),
        ("FREQ=MONTHLY;BYDAY=MO;BYHOUR=9,17;BYSETPOS=1", "one time of day"),
    ],
)
def test_a_wrong_rrule_is_refused_with_its_cause(text, cause):
    with pytest.raises(Invalid, match=cause) as refusal:
        parse_rule(text, BERLIN, LONG_AGO)
    assert refusal.value.field == "rule"


@pytest.mark.parametrize("tzid", ["W. Europe Standard Time", '"W. Europe Standard Time"'])
def test_a_zone_may_have_the_name_that_outlook_exports(tzid):
    text = (
        "DTSTART;TZID={0}:20270705T090000\r\nRRULE:FREQ=WEEKLY\r\nEXDATE;TZID={0}:20270705T090000"
    )
    first = parse_rule(text.format(tzid), BERLIN, LONG_AGO).next_after(LONG_AGO)
    assert first == datetime(2027, 7, 12, 7, tzinfo=UTC)
    with pytest.raises(Invalid, match="There is no zone"):
        parse_rule(text.format("Customized Time Zone"), BERLIN, LONG_AGO)
