import pytest

from tests.support.definitions import DAYS, FAMILY, INTEGERS, flow, refusal


def xtrigger(call, more=""):
    scheduling = f"{DAYS}; {more}; [[xtriggers]]; x = {call}"
    return flow({"P1D": "@x => a"}, scheduling=scheduling).xtriggers["x"]


def test_a_task_belongs_to_the_last_queue_that_names_it():
    queues = "[[queues]]; [[[one]]]; limit = 1; members = F, a<n>; [[[all]]]; members = f2, fone"
    definition = flow("F & a<n> & b", FAMILY, queues, "n = 1..2")
    assert definition.queues == {"default": 100, "one": 1, "all": 0}
    assert {name: task.queue for name, task in definition.tasks.items()} == {
        "f1": "one",
        "f2": "all",
        "a_n1": "one",
        "a_n2": "one",
        "b": "default",
    }
    assert "No task or family is called fone." in definition.warnings[0]


def test_special_tasks_may_be_families():
    special = (
        "[[special tasks]]; sequential = F; clock-trigger = a(PT1H); clock-expire = f1(-PT2H), b; "
        'external-trigger = a("data is in")'
    )
    definition = flow({"P1D": "F & a & b:expired?"}, FAMILY, f"{DAYS}; {special}")
    a, b, f1 = (definition.tasks[name] for name in ("a", "b", "f1"))
    assert (f1.sequential, a.sequential) == (True, False)
    assert (f1.clock_expire, b.clock_expire, a.clock_expire) == ("-PT2H", "PT0S", None)
    assert a.external_trigger == "data is in"
    (label,) = definition.instances.at("a", definition.cycling.initial).xtriggers
    assert definition.xtriggers[label].kwargs == {"offset": "PT1H"}
    assert any("If f1 expires" in warning for warning in definition.warnings)


def test_stop_and_hold_points_and_the_runahead_limit_are_read():
    points = "stop after cycle point = 3; hold after cycle point = 9; runahead limit = P1"
    definition = flow({"P1": "a"}, scheduling=f"{INTEGERS}; {points}")
    assert (definition.stop_after, definition.hold_after) == (3, None)
    assert "no effect" in definition.warnings[0]
    assert definition.runahead.limit(1, definition.sequences) == 2


def test_a_point_needs_to_meet_just_one_constraint():
    definition = flow("a", scheduling=f"{DAYS}; initial cycle point constraints = T06, T00")
    assert definition.cycling.format(definition.cycling.initial) == "20300101T0000Z"


@pytest.mark.parametrize(
    ("scheduling", "cause"),
    [
        (f"{DAYS}; final cycle point constraints = T06, T18", "meets none"),
        (f"{INTEGERS}; runahead limit = PT1H", "PT1H"),
        (f"{INTEGERS}; stop after cycle point = later", "later"),
        ("[[queues]]; [[[q]]]; limit = -1", "0 means no limit"),
        ("[[special tasks]]; clock-expire = a(PT1H)", "date-time cycling"),
        (f"{DAYS}; [[special tasks]]; clock-trigger = a(soon)", "soon"),
        ("[[special tasks]]; external-trigger = a", "needs its message"),
    ],
)
def test_a_fault_in_the_scheduling_is_named(scheduling, cause):
    assert cause in refusal("a", scheduling=scheduling)


def test_an_xtrigger_has_typed_arguments_and_templates():
    found = xtrigger("ready(3, 0.5, 'a, b', 5%, path=/in/%(point)s, strict=True):PT1M")
    assert (found.function, found.interval, found.sequential) == ("ready", 60, False)
    assert found.filled({"point": "7"}) == (
        [3, 0.5, "a, b", "5%"],
        {"path": "/in/7", "strict": True},
    )


def test_the_clock_is_sequential_unless_told_otherwise_and_others_follow_the_setting():
    assert xtrigger("wall_clock(PT1H)").sequential
    assert not xtrigger("wall_clock(sequential=False)").sequential
    assert xtrigger("ready()", "sequential xtriggers = True").sequential
    assert xtrigger("ready(sequential=True)").kwargs == {}


@pytest.mark.parametrize(
    "call",
    [
        "workflow_state(up//%(point)s/b:failed, offset=-P1D)",
        "workflow_state(up, b, %(point)s, -P1D, status=failed)",
        "suite_state(suite=up, task=b, point=%(point)s, offset=-P1D, status=failed)",
    ],
)
def test_each_form_of_workflow_state_gives_the_same_call(call):
    found = xtrigger(call)
    assert (found.function, found.args, found.interval) == ("workflow_state", (), 10)
    assert found.kwargs == {"workflow_task_id": "up//%(point)s/b:failed", "offset": "-P1D"}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("ready", "is no xtrigger"),
        ("ready():10", "interval"),
        ("ready(%(piont)s)", "Did you mean 'point'?"),
        ("ready(%(point))", "broken template"),
        ("ready(sequential=3)", "True or False"),
        ("wall_clock(ofset=PT1H)", "Did you mean 'offset'?"),
        ("wall_clock(1)", "'1'"),
        ("wall_clock(PT1H, offset=PT2H)", "twice"),
        ("workflow_state(up)", "full id"),
    ],
)
def test_a_fault_in_an_xtrigger_is_named(call, cause):
    assert cause in refusal({"P1D": "@x => a"}, scheduling=f"{DAYS}; [[xtriggers]]; x = {call}")
