"""Whatever text a parser is given, it soon has a result that can be used, or a refusal."""

import json
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

import pytest

from tests.fuzz.campaign import TIMES, watchdog
from tests.fuzz.grammars import DATED, GRAMMAR, assignment, setting_lines
from tests.support.definitions import load
from tockwork_cli.plans.crontab import Crontab
from tockwork_cli.plans.files import PlanFile
from tockwork_server.errors import Refusal
from tockwork_tasks.clockwork.rules import parse_rule, parse_time, parse_zone
from tockwork_tasks.clockwork.rules.times import end_of, with_date
from tockwork_tasks.workflow.definition.drawing import draw
from tockwork_tasks.workflow.events.checks import check_site_events
from tockwork_tasks.workflow.hosts.ranking import Ranking
from tockwork_tasks.workflow.reader.bundle import Bundle, BundleFile
from tockwork_tasks.workflow.reader.flow_settings import FLOW
from tockwork_tasks.workflow.reader.overrides import assignments_in, override_path, read_override
from tockwork_tasks.workflow.reader.read import read_site
from tockwork_tasks.workflow.reader.rendered import Rendered
from tockwork_tasks.workflow.reader.rose import read_rose
from tockwork_tasks.workflow.reader.site_settings import SITE
from tockwork_tasks.workflow.reader.specs import ANY
from tockwork_tasks.workflow.reader.variables import variables_from

ROOT = Path(__file__).parents[2]
NOW = datetime(2026, 3, 28, 12, tzinfo=UTC)
FLOWS = [each.read_text() for each in sorted(ROOT.glob("tests/cases/workflows/*/flow.cylc"))]
FLOWS = [text for text in FLOWS if "{%" not in text and len(text) < 2000]
PLANS = [each.read_text() for each in sorted(ROOT.glob("examples/plans/*"))]
PLANS.append(
    "- &a {task: x, args: {t: 2030-01-01, n: !!int 0x1f}}\n- <<: *a\n  id: |\n    b\n---\n[]"
)
PLAIN = load("[scheduling]\n[[graph]]\nR1 = a\n[runtime]\n[[a]]")


def of(symbol):
    return lambda dice: dice.expand(GRAMMAR, f"«{symbol}»")


def zoned(symbol):
    return lambda dice: dice.expand(GRAMMAR, f"«zone» «{symbol}»")


def use_rule(text):
    zone, _, text = text.partition(" ")
    rule = parse_rule(text, parse_zone(zone), NOW)
    assert rule.words
    if first := rule.next_after(NOW):
        assert first > NOW
        assert rule.count(NOW, first) == 1
        assert [each.timestamp() for each in rule.latest(NOW, first, 2)] == [first.timestamp()]
    rule.count(NOW, NOW + timedelta(days=400))


def use_time(text):
    zone, _, text = text.partition(" ")
    zone, text = parse_zone(zone), with_date(text, NOW.date(), step=1)
    assert parse_time(text, zone, field="at").timestamp() <= end_of(text, zone, field="at")


def use_flow(text):
    definition = load(text)
    points = [point for each in definition.sequences for point in islice(each.points(), 3)]
    draw(definition, stop=definition.cycling.format(sorted(points)[:5][-1]) if points else None)


def use_rose(text):
    read_rose(Bundle({"rose-suite.conf": BundleFile(text.encode())}), {"HOME": "home"})


def use_broadcast(text):
    [(path, _)] = read_override(text).tree.walk()
    assert override_path(text) == path


def use_site(text):
    check_site_events(read_site(Rendered.plain(text)).tree, PLAIN.tree, PLAIN.runtime)


class Measured(dict):
    def __missing__(self, _):
        return 2


def use_ranking(text):
    ranking = Ranking(text)
    if ranking.failed(Measured()) is None:
        sorted(ranking.score(Measured()))


def use_crontab(text):
    for system in (False, True):
        Crontab("crontab", "root", system, []).read(text)


def use_plan_file(text):
    Path("plan").write_text(text)
    json.dumps(PlanFile("plan").plan)


def any_settings(table, before=lambda dice: ""):
    return lambda dice: before(dice) + "".join(dice.some(lambda: setting_lines(dice, table), 3))


PARSERS = {  # how many inputs, what makes one, and what uses it
    "rule": (1500, zoned("rule"), use_rule),
    "time": (1000, zoned("time"), use_time),
    "integer flow": (250, of("flow"), use_flow),
    "dated flow": (300, lambda dice: dice.expand(DATED, "«flow»"), use_flow),
    "real flow": (300, lambda dice: dice.choice(FLOWS), use_flow),
    "flow settings": (300, any_settings(FLOW, lambda dice: dice.choice(FLOWS)), use_flow),
    "rose-suite.conf": (1000, of("rose"), use_rose),
    "variable": (500, of("literal"), lambda text: json.dumps(variables_from([f"A={text}"]))),
    "broadcast": (1000, lambda dice: assignment(dice, FLOW["runtime"][ANY]), use_broadcast),
    "broadcast file": (
        500,
        any_settings(FLOW["runtime"][ANY]),
        lambda x: assignments_in(x, "file"),
    ),
    "global.cylc": (1000, any_settings(SITE), use_site),
    "ranking": (1000, of("ranking"), use_ranking),
    "crontab": (500, of("crontab"), use_crontab),
    "plan file": (300, lambda dice: dice.choice(PLANS), use_plan_file),
}


@pytest.mark.parametrize("parser", PARSERS)
def test_any_text_gets_a_result_or_a_refusal(parser, campaign, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    count, make, use = PARSERS[parser]
    for _ in range(count * TIMES):
        text = campaign.dice.damage(make(campaign.dice), 0.9 if parser == "real flow" else 0.4)
        with campaign.trying(text, ValueError if parser == "ranking" else Refusal), watchdog():
            use(text)
    campaign.conclude()
