import re
from pathlib import Path

import pytest

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.reader.flow_settings import FLOW
from tockwork_tasks.workflow.reader.read import read_flow, read_site
from tockwork_tasks.workflow.reader.rendered import Rendered
from tockwork_tasks.workflow.reader.site_settings import SITE
from tockwork_tasks.workflow.reader.specs import SettingSpec, Support, spec_at
from tockwork_tasks.workflow.reader.tree import spelled

TASK = "[runtime]\n[[a]]\n"
HANDLERS = TASK + "[[[events]]]\nhandlers = "
PARAMETER = "[task parameters]\nm = "


def read(text):
    return read_flow(Rendered.plain(text))


def settings(checked):
    return {spelled(path): setting.value for path, setting in checked.tree.walk()}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (TASK + "execution time limit = P1DT1H30M", 91800),
        (TASK + "execution time limit =", None),
        (TASK + "execution retry delays = PT5S, 2*PT1M, 0*PT1H,", (5, 60, 60)),
        (TASK + "[[[simulation]]]\nspeedup factor = 2.5", 2.5),
        ("[scheduler]\nUTC mode = true # always", True),
        (HANDLERS + "echo a < b, echo c > d # e, f", ("echo a < b", "echo c > d")),
        (HANDLERS + "\"a, #b\", 'c', d # 'e'", ("a, #b", "c", "d")),
        (HANDLERS + r'"a \"b\" \c"', (r'a "b" \c',)),
        (HANDLERS + '"""a, b"""', ("a, b",)),
        (HANDLERS + "echo 'a, b'", ("echo 'a", "b'")),
        (TASK + "inherit = A<m,n=1>, B", ("A<m,n=1>", "B")),
        (PARAMETER + "-1..1, 10 .. 16..3, 07", (-1, 0, 1, 10, 13, 16, 7)),
        (PARAMETER + "01, b", ("01", "b")),
    ],
)
def test_values_are_typed(text, value):
    assert list(settings(read(text)).values()) == [value]


def test_a_typed_value_keeps_its_text():
    tree = read(TASK + "execution retry delays = 2*PT1M # twice").tree
    assert tree.setting("runtime", "a", "execution retry delays").text == "2*PT1M"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TASK + "scirpt = x", "Did you mean 'script'?"),
        (TASK + "[[[enviroment]]]", "Did you mean 'environment'?"),
        ("[Scheduling]", "Did you mean 'scheduling'?"),
        (TASK + "failed handlers = x", "belongs in the subsection [events]"),
        ("[runtime]\nscript = x", "must be a section"),
        ("[meta]\n[[a]]", "cannot be a section"),
        (TASK + "[[[environment]]]\nA-B = 1", "cannot name an environment variable"),
        (TASK + "execution time limit = 60", "ISO 8601"),
        (TASK + "execution retry delays = x*PT1M", "not a whole number"),
        (TASK + "execution retry delays = 999999999999*PT1M", "more than 100,000"),
        (TASK + "[[[simulation]]]\nspeedup factor = nan", "not a number"),
        ("[scheduler]\nUTC mode = yes", "True or False"),
        ("[scheduling]\ncycling mode = Integer", "Did you mean 'integer'?"),
        ("[scheduling]\n[[queues]]\n[[[q]]]\nmembers = a b", "commas"),
        (HANDLERS + '"a', "never closed"),
        (PARAMETER + "1..3, a", "not both"),
        (PARAMETER + "a/b", "only letters"),
        (PARAMETER + "1..3..0", "must not be 0"),
        (PARAMETER + "1..99999999999999999999", "more than 100,000"),
        (TASK + "execution time limit=PT1M\n[[[job]]]\nexecution time limit=PT2M", "Keep only one"),
    ],
)
def test_a_bad_setting_is_refused_at_its_line(text, cause):
    line = len(text.splitlines())
    with pytest.raises(Invalid, match=f"^flow.cylc, line {line}: .*{re.escape(cause)}"):
        read(text)


def test_many_long_lists_are_refused():
    with pytest.raises(Invalid, match="lists have more than 2,000,000"):
        read("[task parameters]\n" + "".join(f"m{n} = {n}..99999\n" for n in range(1000)))


def test_cylc_7_spellings_are_upgraded_with_a_warning_each():
    checked = read("""
        [cylc]
            UTC mode = True
            [[parameters]]
                m = 1..2
            [[events]]
                timeout = PT1M
                mail to = me
                mail events = stalled, abort, stalll
        [scheduling]
            max active cycle points = 3
            [[dependencies]]
                [[[P1]]]
                    graph = a
                    graph = b
        [runtime]
            [[a]]
                [[[job]]]
                    execution time limit = PT1S
                    shell = /bin/ksh
                [[[environment]]]
                    B = 2
                [[[parameter environment templates]]]
                    A = %(m)s
        [visualization]
            anything = 1
    """)
    found = settings(checked)
    assert [line.text for line in found.pop("[scheduling][graph]P1")] == ["a", "b"]
    assert found == {
        "[scheduler]UTC mode": True,
        "[scheduler][events]stall timeout": 60,
        "[scheduler][events]mail events": ("stall", "abort"),
        "[scheduler][mail]to": "me",
        "[task parameters]m": (1, 2),
        "[scheduling]runahead limit": "P2",
        "[runtime][a]execution time limit": 1,
        "[runtime][a][environment]A": "%(m)s",
        "[runtime][a][environment]B": "2",
    }
    assert list(checked.tree.section("runtime", "a", "environment").settings) == ["A", "B"]
    lines = sorted(int(re.search(r"line (\d+)", warning)[1]) for warning in checked.warnings)
    assert lines == [2, 4, 7, 8, 9, 9, 11, 12, 19, 20, 23, 25]
    assert checked.blockers == []


@pytest.mark.parametrize("reader", [read_flow, read_site])
def test_the_mail_footer_may_stand_among_the_events(reader):
    checked = reader(Rendered.plain("[scheduler]\n[[events]]\nmail footer = %(workflow)s"))
    assert (settings(checked), checked.warnings) == (
        {"[scheduler][mail]footer": "%(workflow)s"},
        [],
    )


def test_a_setting_that_is_not_acted_on_is_named_once():
    buffer = "[[[simulation]]]\ntime limit buffer = PT1M\n"
    checked = read(f"{TASK}{buffer}[[b]]\n{buffer}")
    (warning,) = checked.warnings
    assert "line 4: tockwork does not act on [runtime][a][simulation]time limit buffer" in warning
    assert checked.blockers == []


def test_a_setting_that_would_change_what_runs_blocks_play_unless_its_value_is_harmless():
    checked = read(f"{TASK}[[[remote]]]\nowner =\n[[b]]\n[[[remote]]]\nowner = ann")
    (blocker,) = checked.blockers
    assert "[runtime][b][remote]owner" in blocker
    assert checked.warnings == [blocker]


def test_global_cylc_has_its_own_table():
    text = r"""
        [scheduler]
            process pool timeout = PT1M
            [[run hosts]]
                condemned = a!, b
        [template variables]
            SITE = 'north'
        [platforms]
            [[hpc\d{1,2}, other]]
                job runner = slurm
                rsync command = rsync -v
    """
    checked = read_site(Rendered.plain(text, "global.cylc"))
    assert list(settings(checked).values()) == [60, ("a!", "b"), "north", "slurm", "rsync -v"]
    assert [name for name, _ in checked.tree.section("platforms").each_name()] == [
        r"hpc\d{1,2}",
        "other",
    ]
    (warning,) = checked.warnings
    assert re.match("global.cylc, line 11: .*rsync command. Files and logs travel", warning)


def test_the_default_queue_has_a_default_of_its_own():
    limits = [spec_at(FLOW, "scheduling", "queues", q, "limit").default for q in ("default", "q")]
    assert limits == [100, 0]


def unheeded(table, path=()):
    for name, entry in table.items():
        if not isinstance(entry, SettingSpec):
            yield from unheeded(entry, (*path, name))
        elif entry.support is not Support.ACTED_ON:
            yield spelled((*path, "")), name, entry


def manual_rows():
    rows = {}
    for file, table in ("flow.cylc", FLOW), ("global.cylc", SITE):
        for section, name, rule in unheeded(table):
            key = f"{file} `{section}`", rule.support.value, rule.instead
            rows.setdefault(key, []).append(f"`{name}`")
    return [
        f"| {section} | {', '.join(names)} | {status} | {instead} |"
        for (section, status, instead), names in rows.items()
    ]


def test_the_manual_lists_exactly_the_settings_that_are_not_acted_on():
    page = (Path(__file__).parents[4] / "docs" / "cylc.md").read_text()
    assert re.findall(r"^\| (?:flow|global)\.cylc .*", page, re.MULTILINE) == manual_rows()


def test_a_setting_that_has_left_its_section_is_said_to_stand_outside_it():
    [warning] = read(TASK + "[[[job]]]\nexecution time limit = PT1M").warnings
    assert warning.endswith("is now spelled execution time limit, outside [job].")
