"""The language of `[run hosts]ranking`."""

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tockwork_tasks.workflow.hosts.ranking import Ranking

LOAD, FREE = "getloadavg()[2]", "virtual_memory().available"
SIGNS = "0 9e307 ( ) - ** / % < and not [ . \0"
WORDS = [LOAD, FREE, *SIGNS.split()]
HOSTS = {
    "busy": {LOAD: 9.0, FREE: 900},
    "roomy": {LOAD: 2.0, FREE: 500},
    "idle": {LOAD: 1.0, FREE: 100},
    "small": {LOAD: 2.0, FREE: 50},
}


@pytest.mark.parametrize(
    ("text", "order"),
    [
        (f"# not too busy\n{LOAD} < 5\n\n  {FREE}  # the most", "roomy idle small"),
        (f"-1 * {FREE}", "busy roomy idle small"),
        (f"1 * {FREE}", "small idle roomy busy"),
        (f"{LOAD}\n-{FREE}", "idle roomy small busy"),
        (f"{LOAD}\n+{FREE}", "idle small roomy busy"),
        (f"1 < {LOAD} <= 2", "roomy small"),
        (f"{LOAD} > 5 or not {FREE} > 2 ** 6", "busy small"),
        (f"1 / ({LOAD} - 2)", "idle busy"),
        (f"9 ** 9 ** {FREE}", ""),
        ("disk_usage('/none').free > 0", ""),
        ("", "busy roomy idle small"),
    ],
)
def test_comparisons_filter_and_numbers_sort(text, order):
    ranking = Ranking(text)
    readings = {name: each | {"disk_usage('/none').free": None} for name, each in HOSTS.items()}
    passed = [name for name in HOSTS if not ranking.failed(readings[name])]
    assert sorted(passed, key=lambda name: ranking.score(readings[name])) == order.split()


def test_the_readings_are_those_of_psutil(tmp_path):
    disk, missing = (f"disk_usage('{path}').total" for path in (tmp_path, tmp_path / "none"))
    expected = {
        "cpu_count()": psutil.cpu_count(),
        "cpu_count(logical=False)": psutil.cpu_count(logical=False),
        "cpu_percent(interval=1)": 12.5,
        "virtual_memory().total": psutil.virtual_memory().total,
        "swap_memory().total": psutil.swap_memory().total,
        disk: psutil.disk_usage(str(tmp_path)).total,
        missing: None,
    }
    assert Ranking("\n".join(expected)).take_readings(12.5) == expected


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("getloadavg()[2] <", "is not an expression"),
        ("getloadavg() < 5", r"Write one of: getloadavg\(\)\[0\]"),
        ("virtual_memory().avail", "is not a number"),
        ("virtual_memory().__class__", "is not a number"),
        ("getloadvg()[0]", "Did you mean 'getloadavg'"),
        ("open('f')", "No reading is named"),
        ("cpu_count", "cannot stand here"),
        ("'a' * 9", "cannot stand here"),
        ("1 << 99", "cannot stand here"),
        ("disk_usage().free", "takes one path"),
        ("virtual_memory(3).free", "does not take"),
        ("-" * 300 + "1", "200 characters"),
        ("1\n" * 51, "50 lines"),
    ],
)
def test_anything_else_is_refused_with_its_cause(text, complaint):
    with pytest.raises(ValueError, match=complaint):
        Ranking(text)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(WORDS)))
def test_any_text_is_refused_or_gives_a_verdict(words):
    try:
        ranking = Ranking(" ".join(words))
    except ValueError:
        return
    if not ranking.failed(HOSTS["idle"]):
        assert all(score == score for score in ranking.score(HOSTS["idle"]))
