import json
import subprocess

import pytest

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.reader import render as render_module
from tockwork_tasks.workflow.reader.bundle import Bundle
from tockwork_tasks.workflow.reader.read import read_flow
from tockwork_tasks.workflow.reader.render import render
from tockwork_tasks.workflow.reader.rendered import Rendered
from tockwork_tasks.workflow.reader.variables import variables_from


def rendered(source, files=None, variables=None, environ=None, **options):
    entries = [{"path": path, "text": text} for path, text in (files or {}).items()]
    return render(Bundle.from_arguments(source, entries), variables or {}, environ or {}, **options)


def meta(text):
    return {name: s.value for name, s in read_flow(text).tree.section("meta").settings.items()}


def test_includes_nest_keep_their_places_and_start_no_process(monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    files = {"inc/a": "\ufeff%include 'inc/b'\r\na = 1\r\n", "inc/b": "\nb = 2"}
    tree = read_flow(rendered("[meta]\n  %include inc/a\nc = 3", files)).tree
    assert [str(setting.place) for _, setting in tree.walk()] == [
        "inc/b, line 2",
        "inc/a, line 2",
        "flow.cylc, line 3",
    ]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../a", "not inside"),
        ("/a", "not inside"),
        ("loop.cycl", "Did you mean 'loop.cylc'"),
        ("loop.cylc", "includes itself"),
        ("'loop.cylc", "quotes"),
    ],
)
def test_a_bad_include_is_refused(name, cause):
    with pytest.raises(Invalid, match=f"line 1: .*{cause}"):
        rendered(f"%include {name}", {"loop.cylc": "%include flow.cylc"})


def test_includes_that_multiply_are_refused():
    files = {str(n): f"%include {n + 1}\n" * 10 for n in range(9)} | {"9": "x" * 100_000}
    with pytest.raises(Invalid, match="grows past"):
        rendered("%include 0", files)


def test_a_template_has_what_cylc_gives_it(monkeypatch):
    monkeypatch.setenv("HUB_SECRET", "x")
    source = """#!Jinja2
        {% from "itertools" import product %}{% import "__python__.os" as os %}
        {% from "mine" import load %}{% import "macros.j2" as macros %}
        {% from "cylc.flow" import LOG %}{% do LOG.warning("mind this") %}
        [meta]
        pad = {{ 7 | pad(3, "0") }}
        times = {{ "20000102T06Z" | strftime("%d %H") }} {{ "PT30M" | duration_as("h") }}
        python = {{ product([1], N) | list }} {{ load("data.txt") }}
        own = {{ 2 | double }} {{ 2 is small }} {{ answer() }} {{ macros.word() | length }}
        environ = {{ environ["GIVEN"] }} {{ os.environ | list }}
        cylc = {{ CYLC_VERSION }} {{ CYLC_TEMPLATE_VARS.N }}{{ assert(true, "never") }}
        folder = {{ CYLC_WORKFLOW_SRC_DIR }}/bin
        joined = a\\
        {% if true %}
        b
        {% endif %}
    """
    files = {
        "lib/python/mine.py": "def load(path):\n print('noise')\n return open(path).read()",
        "data.txt": "data",
        "macros.j2": "\ufeff{% macro word() %}four{% endmacro %}",
        "Jinja2Filters/double.py": "FACTOR = 2\ndef double(n): return FACTOR * n",
        "Jinja2Tests/small.py": "def small(n): return n < 3",
        "Jinja2Globals/answer.py": "def answer(): return 42",
    }
    text = rendered(source, files, {"N": [2]}, {"GIVEN": "yes"})
    assert Rendered.from_json(json.loads(json.dumps(text.as_json()))) == text
    assert read_flow(text).warnings == ["flow.cylc: mind this"]
    assert meta(text) == {
        "pad": "007",
        "times": "02 06 0.5",
        "python": "[(1, 2)] data",
        "own": "4 True 42 4",
        "environ": "yes ['GIVEN']",
        "cylc": "8.7.0 [2]",
        "folder": "${CYLC_WORKFLOW_RUN_DIR}/bin",
        "joined": "a        b",
    }


def test_rendered_lines_know_the_line_that_wrote_them():
    source = (
        "#!jinja2\n{# two\nlines #}\n{% for n in [1, 2] -%}\n\na{{ n }}\n{% endfor %}\n"
        "%include early\n{% include 'late' %}\n{% macro m() %}\nd\ne{% endmacro %}\n{{ m() }}\nf"
    )
    text = rendered(source, {"early": "\nb", "late": "\n\n  c"})
    assert [tuple(text.place(index)) for index in range(len(text.lines))] == [
        ("flow.cylc", 6, "a1"),
        ("flow.cylc", 6, "a2"),
        ("early", 2, None),
        ("late", 3, None),
        ("flow.cylc", 13, "d"),
        ("flow.cylc", 13, "e"),
        ("flow.cylc", 14, None),
    ]


def test_a_fault_in_a_rendered_line_quotes_it():
    with pytest.raises(Invalid, match=r"line 3: .*The line renders as 'UTC mode = 2'"):
        read_flow(rendered("#!jinja2\n[scheduler]\n  UTC mode = {{ 1 + 1 }}"))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("{% set SIZE = 1 %}{{ SIEZ }}", "flow.cylc, line 3: .*undefined. Did you mean 'SIZE'"),
        ("{% if %}", "flow.cylc, line 3: .*Expected an expression"),
        ("{{ raise('no good') }}", "flow.cylc, line 3: .*no good"),
        ("{{ assert(false, 'too few') }}", "flow.cylc, line 3: .*too few"),
        ("{{ 'soon' | duration_as('h') }}", "flow.cylc, line 3: .*ISO 8601"),
        ("{% include 'broken' %}", "broken, line 2: "),
        ("%include broken", "broken, line 2: "),
        ("{% from 'mine' import f %}{{ f() }}", "lib/python/mine.py, line 2: .*ZeroDivision"),
        ("{% include '../request.json' %}", "flow.cylc, line 3: .*inside the workflow's folder"),
        ("{% import 'os' as os %}{{ os._exit(0) }}", "flow.cylc: .*ended the process"),
        ("{{ 'x' * 2**32 }}", "flow.cylc, line 3: .*more than 2048 MiB"),
        ("{% for n in range(99999) %}{{ 'x' * (n + 10**6) }}{% endfor %}", ".*grows past"),
    ],
)
def test_a_fault_in_a_template_gives_file_line_and_cause(body, message):
    files = {"broken": "\n{{ 1 + }}", "lib/python/mine.py": "def f():\n return 1 / 0"}
    with pytest.raises(Invalid, match="^" + message) as caught:
        rendered(f"#!jinja2\n\n{body}", files)
    assert "tockwork-render" not in caught.value.message


def test_a_template_cannot_include_a_file_by_its_absolute_path(tmp_path):
    (tmp_path / "secret").write_text("x")
    with pytest.raises(Invalid, match="inside the workflow's folder"):
        rendered("#!jinja2\n{% include PATH %}", variables={"PATH": str(tmp_path / "secret")})


def test_an_endless_template_is_stopped(monkeypatch):
    monkeypatch.setattr(render_module, "MAX_SECONDS", 0.2)
    with pytest.raises(Invalid, match=r"did not finish within 0\.2 seconds"):
        rendered("#!jinja2\n{% for n in range(10**15) %}{% endfor %}")


def test_rose_variables_stand_between_the_sites_and_the_callers():
    conf = """opts=big (absent)
[jinja2:suite.rc]
# a comment
GIVEN='rose'
ROSE=true
SIZE=1
LIST=1,
    =2
!OFF=1
PATH="$DATA/\\$x"
[env]
DATA=${BASE}/data
"""
    names = ["GIVEN", "ROSE", "SITE", "SIZE", "LIST", "OFF is defined", "PATH", "environ.DATA"]
    text = rendered(
        "[meta]\n" + "".join(f"{name} = {{{{ {name} }}}}\n" for name in names),
        {"rose-suite.conf": conf, "opt/rose-suite-big.conf": "[jinja2:suite.rc]\nSIZE=9"},
        {"GIVEN": "caller"},
        {"BASE": "/b"},
        site_variables={"ROSE": "site", "SITE": "site"},
    )
    expected = ["caller", "True", "site", "9", "(1, 2)", "False", "/b/data/$x", "/b/data"]
    assert list(meta(text).values()) == expected
    assert text.environment["DATA"] == "/b/data"


def test_files_that_rose_would_install_block_play():
    checked = read_flow(rendered("", {"rose-suite.conf": "\n[file:bin/x]\nsource=elsewhere"}))
    (blocker,) = checked.blockers
    assert blocker.startswith("rose-suite.conf, line 2: tockwork does not act on [file:bin/x]")
    assert checked.warnings == [blocker]


@pytest.mark.parametrize(
    ("conf", "cause"),
    [
        ("[template variables]\nA=word", "needs quotes"),
        ("[env]\nA=$UNSET", "'UNSET' is not set"),
        ("[env]\nwords", "neither"),
        ("\nopts=absent", "opt/rose-suite-absent.conf"),
        ("[template variables]\n[jinja2:suite.rc]", "Move these"),
        ("[env]\nA=" + "$BIG" * 2000, "more than 1 MiB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_in_rose_suite_conf_gives_its_line(conf, cause):
    with pytest.raises(Invalid, match=f"^rose-suite.conf, line 2: .*{cause}"):
        rendered("", {"rose-suite.conf": conf}, environ={"BIG": "x" * 1000})


def test_set_takes_python_literals():
    assert variables_from(["N=3", "# comment", "", r" A = 'a=\d' ", "L=1, None", "B=True"]) == {
        "N": 3,
        "A": r"a=\d",
        "L": [1, None],
        "B": True,
    }


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [("A=word", "needs quotes"), ("A", "NAME=VALUE"), ("A={1: 2}", "JSON"), ("A=1e999", "JSON")],
)
def test_set_refuses_what_is_no_literal_or_would_change_on_the_way(assignment, cause):
    with pytest.raises(Invalid, match=cause):
        variables_from([assignment])
