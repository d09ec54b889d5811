"""The shared samples, and the examples of docs/rules.md."""

import json
from datetime import datetime
from itertools import islice
from pathlib import Path

import pytest

from tockwork_server.errors import Invalid
from tockwork_tasks.clockwork.rules import parse_rule, parse_time, parse_zone

ROOT = Path(__file__).parents[4]
CASES = json.loads((ROOT / "tests/cases/rules.json").read_text(encoding="utf-8"))
FAR = datetime.fromisoformat("9999-12-31T23:59:59Z")


def rule_of(case):
    anchor = case.get("anchor", case.get("after", "2026-01-01T00:00Z"))
    zone = parse_zone(case.get("zone", "UTC"))
    return parse_rule(case["rule"], zone, datetime.fromisoformat(anchor))


@pytest.mark.parametrize("case", [c for c in CASES if "next" in c], ids=lambda c: c["name"])
def test_a_sample_fires_at_its_times(case):
    rule, after = rule_of(case), datetime.fromisoformat(case["after"])
    assert [t.isoformat() for t in islice(rule.between(after, FAR), 5)] == case["next"]
    for expected in case["next"]:
        after = rule.next_after(after)
        assert after.isoformat() == expected
    assert rule.once == (rule.next_after(after) is None)


@pytest.mark.parametrize("case", [c for c in CASES if "refused" in c], ids=lambda c: c["name"])
def test_a_wrong_sample_is_refused_with_its_field(case):
    with pytest.raises(Invalid) as refusal:
        rule_of(case)
    assert refusal.value.field == case["refused"]["field"]


def documented(header):
    """The rows of the page's tables that have this header."""
    page = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
    tables = [block.splitlines()[2:] for block in page.split("\n\n") if block.startswith(header)]
    rows = [[cell.strip(" `") for cell in row.split("|")[1:-1]] for t in tables for row in t]
    assert rows
    return rows


@pytest.mark.parametrize(("text", "words", "first"), documented("| Rule | In words |"))
def test_an_example_in_the_docs_is_true(text, words, first):
    zone = parse_zone("Europe/Berlin")
    stored = parse_time("2026-01-27 12:10", zone, field="anchor")
    rule = parse_rule(text, zone, stored)
    assert rule.words == words
    assert rule.next_after(stored) == datetime.fromisoformat(first).replace(tzinfo=zone)


@pytest.mark.parametrize("row", documented("| Rule | Field |"), ids=lambda row: row[0])
def test_a_refusal_in_the_docs_is_true(row):
    with pytest.raises(Invalid) as refusal:
        rule_of({"rule": row[0], "zone": "Europe/Berlin"})
    assert refusal.value.field == row[1]
