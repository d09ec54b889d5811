import pytest

from tests.support.definitions import flow, refusal
from tockwork_tasks.workflow.definition.settings import Layer
from tockwork_tasks.workflow.reader.overrides import read_override

DIAMOND = (
    "[[root]]; script = root; [[BASE]]; script = base; [[LEFT]]; inherit = BASE; "
    "[[RIGHT]]; inherit = BASE; script = right; [[a]]; inherit = LEFT, RIGHT; "
    "[[b]]; inherit = None, RIGHT"
)
VARIABLES = (
    "[[root]]; [[[environment]]]; A = 1; B = 2; [[G<n>]]; [[[environment]]]; P = p%(n)03d; "
    "D = date +%Y; [[a<n>]]; inherit = G<n>; [[[environment]]]; Z = $A; A = 9"
)


def test_a_diamond_is_put_in_c3_order():
    runtime = flow("a & b & implicit", DIAMOND).runtime
    assert runtime.lineage("a") == ("a", "LEFT", "RIGHT", "BASE", "root")
    assert runtime.settings("a").value("script") == "right"
    assert runtime.settings("implicit").value("script") == "root"
    assert runtime.settings("a").value("simulation", "default run length") == 10


def test_every_parent_is_a_family_but_views_follow_the_first():
    definition = flow("a & b & implicit", DIAMOND)
    assert definition.members("RIGHT") == ["a", "b"]
    assert definition.members("root") == ["a", "b", "implicit"]
    assert definition.runtime.first_parents("a") == ("a", "LEFT", "BASE", "root")
    assert definition.runtime.first_parents("b") == ("b", "root")


def test_variables_keep_their_first_position_and_take_parameters():
    settings = flow("a<n>", VARIABLES, parameters="n = 1..2").runtime.settings("a_n2")
    found = [
        (key, each.value, each.source) for key, each in settings.sourced("environment").items()
    ]
    assert found == [
        ("A", "9", "a_n2"),
        ("B", "2", "root"),
        ("P", "p002", "G_n2"),
        ("D", "date +%Y", "G_n2"),
        ("Z", "$A", "a_n2"),
    ]
    assert settings.parameters == {"n": 2}


def test_overrides_win_and_their_new_variables_come_first():
    settings = flow("a<n>", VARIABLES, parameters="n = 1..2").runtime.settings("a_n1")
    texts = ["[environment]B=weak", "[environment]B=%(n)s", "[environment]NEW=1", "script=true"]
    changed = settings.overridden(Layer("broadcast", read_override(text).tree) for text in texts)
    assert list(changed.section("environment")) == ["NEW", "A", "B", "P", "D", "Z"]
    assert changed.everything()["environment", "B"] == ("%(n)s", "%(n)s", "broadcast", True)
    assert changed.everything()["inherit",].source == "a_n1"
    assert (changed.value("script"), settings.value("script")) == ("true", None)


def test_the_environment_filter_keeps_the_order():
    runtime = (
        "[[root]]; [[[environment]]]; A = 1; B = 2; C = 3; D = 4; "
        "[[a]]; [[[environment filter]]]; include = D, C, A; exclude = C"
    )
    assert list(flow("a", runtime).runtime.settings("a").section("environment")) == ["A", "D"]


def test_a_heading_for_one_value_lies_over_the_one_for_all():
    runtime = "[[G<n>]]; [[a<n>]]; script = all; [[a<n=2>]]; script = two; [[b]]; inherit = G<n=1>"
    found = flow("a<n> & b", runtime, parameters="n = 1..2").runtime
    assert [found.settings(name).value("script") for name in ("a_n1", "a_n2")] == ["all", "two"]
    assert found.settings("b").parameters == {"n": 1}


@pytest.mark.parametrize(
    ("runtime", "cause"),
    [
        ("[[FAMILY]]; [[a]]; inherit = FAMLY", "Did you mean 'FAMILY'?"),
        ("[[a]]; inherit = B; [[B]]; inherit = a", "in a circle"),
        ("[[F]]; [[a]]; inherit = root, F", "one order"),
        ("[[F]]; [[a]]; inherit = F, F", "one order"),
        ("[[a]]; inherit = None", "needs a parent"),
        ("[[a.b]]", "cannot name a task"),
        ("[[a<n-1>]]", "only the graph"),
        ("[[G<n>]]; [[a]]; inherit = G<n>", "needs one value of n"),
        ("[[a]]; [[[skip]]]; outputs = succeeded, failed", "both succeed and fail"),
        ("[[a]]; [[[simulation]]]; fail cycle points = soon", "'soon'"),
        (
            "[[F0]]" + "".join(f"; [[F{n + 1}]]; inherit = F{n}" for n in range(200)),
            "100 ancestors",
        ),
    ],
    ids=lambda text: text[:40],
)
def test_a_fault_in_the_runtime_is_named_once(runtime, cause):
    message = refusal("a", runtime, parameters="n = 1..2")
    assert cause in message
    assert message.count("flow.cylc") == 1


def test_skip_mode_is_named_in_a_warning():
    warnings = flow("a & b", "[[a]]; run mode = skip; [[[skip]]]; outputs = zz").warnings
    assert "no output zz" in warnings[0]
    assert warnings[1].endswith("run no job: a.")
