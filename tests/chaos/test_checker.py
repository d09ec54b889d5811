"""The checker passes a clean record, and names the rule for each kind of violation put into it."""

import subprocess
from random import Random

import pytest

from chaos import checker, faults, ledger, work
from chaos.evidence import Evidence
from chaos.ledger import Entry
from chaos.machines import Clock, Disk
from chaos.records import Ending, Firing, Records

SILENT = Ending("lost", "Its node, 'alpha', was silent for 6 s.")


class Story(Evidence):
    """A job, a schedule, a plan and a workflow, in which all went well."""

    def __init__(self):
        store = Records({}, {}, [], {1: "succeeded"}, {"flow/1": "completed"}, set())
        super().__init__([], store, {"alpha1.log": "2030-01-01 00:00:00 WARNING It is full.\n"})
        self.ledger.append(Entry("job.submit", "wide/1/0", self.run("wide/1/0")))
        ticked = self.run("tick/wait/1970-01-01T00:00:10+00:00")
        store.firings += [
            Firing("wait", 4, 3, "dropped", None),
            Firing("wait", 10, 1, "succeeded", ticked),
            Firing("wait", 12, 1, "skipped", None),
        ]
        self.ledger += [
            Entry("plan.run", "plan/1", 1),
            Entry("workflow.play", "flow/1"),
            Entry("broadcast.put", "flow/1", details=("SENT_0",)),
        ]
        store.broadcasts.add(("flow/1", "SENT_0"))
        for label in work.pieces("plan/1") + work.pieces("flow/1"):
            self.run(label)

    def begin(self, label):
        id = len(self.store.jobs) + 1
        self.store.jobs[id], self.store.attempts[id, 1] = "succeeded", Ending("succeeded")
        self.ledger.append(start := Entry("start", label, id, 1, "alpha", ("SENT_0", work.TOLD)))
        return start

    def run(self, *labels):
        """Run them at the same time, and return the last one's job."""
        for start in [self.begin(label) for label in labels]:
            self.ledger += [
                start._replace(kind="say"),
                start._replace(kind="end", details=("succeeded",)),
            ]
        return start.id

    def place(self, kind, label):
        return [entry[:2] for entry in self.ledger].index((kind, label))

    def start_before(self, label, kind, other):
        self.ledger.insert(self.place(kind, other), self.ledger.pop(self.place("start", label)))

    def saw_only(self, label, *variables):
        place = self.place("start", label)
        self.ledger[place] = self.ledger[place]._replace(details=variables)

    def cancel_unasked(self, id):
        self.store.jobs[id] = "cancelled"
        return id

    def erase(self, label):
        self.ledger = [entry for entry in self.ledger if entry.label != label]


VIOLATIONS = {
    checker.nothing_lost: [
        lambda s: s.ledger.append(Entry("job.submit", "wide/2/0", 99)),
        lambda s: s.ledger.append(Entry("job.submit", "wide/2/0", s.cancel_unasked(99))),
        lambda s: s.store.plans.clear(),
        lambda s: s.store.workflows.update({"flow/1": "stalled"}),
        lambda s: s.erase("flow/1/3/merge"),
        lambda s: s.erase("plan/1/last"),
    ],
    checker.true_endings: [
        lambda s: s.store.attempts.update({(1, 1): Ending("lost", "Its process vanished.")}),
        lambda s: s.store.attempts.update({(1, 1): Ending("failed")}),
        lambda s: s.store.attempts.update({(1, 2): Ending("succeeded")}),
        lambda s: s.store.attempts.update({(1, 2): Ending("failed", "Its runner failed.")}),
        lambda s: s.store.attempts.pop((1, 1)),
    ],
    checker.attempts_once: [lambda s: s.ledger.append(s.ledger[0]._replace(node="beta"))],
    checker.work_once: [
        lambda s: s.run("wide/1/0"),
        lambda s: s.run("plan/1/two"),
        lambda s: s.run("flow/1/2/left"),
    ],
    checker.one_run_per_time: [
        lambda s: s.store.firings.pop(1),
        lambda s: s.store.firings.append(Firing("wait", 12, 1, "skipped", None)),
        lambda s: s.store.firings.append(Firing("wait", 6, 1, "skipped", None)),
        lambda s: s.store.firings.append(Firing("wait", 16, 1, "skipped", None)),
        lambda s: s.run("tick/wait/1970-01-01T00:00:12+00:00"),
    ],
    checker.limits_hold: [
        lambda s: s.run(*(f"narrow/2/{n}" for n in range(work.NARROW + 1))),
        lambda s: s.run(*(f"wide/2/{n}" for n in range(checker.SLOTS + 1))),
        lambda s: s.run("flow/2/1/left", "flow/2/1/right", "flow/2/1/early"),
        lambda s: s.run(*["tick/skip/1970-01-01T00:00:03+00:00"] * 2),
    ],
    checker.prerequisites_first: [
        lambda s: s.start_before("plan/1/last", "end", "plan/1/three"),
        lambda s: s.start_before("flow/1/1/merge", "end", "flow/1/1/early"),
        lambda s: s.start_before("flow/1/1/early", "say", "flow/1/1/lead"),
        lambda s: s.start_before("flow/1/2/lead", "end", "flow/1/1/lead"),
    ],
    checker.broadcasts_arrive: [
        lambda s: s.store.broadcasts.clear(),
        lambda s: s.saw_only("flow/1/2/left", work.TOLD),
        lambda s: s.saw_only("flow/1/2/left", "SENT_0"),
    ],
    checker.children_end: [lambda s: s.ledger.append(Entry("survivor", "family/2", 99))],
    checker.restores_are_safe: [
        lambda s: s.ledger.append(s.ledger[0]._replace(label="wide/2/0")),
        lambda s: s.ledger.append(Entry("undone", "-", 1, details=("absent",))),
        lambda s: s.ledger.append(Entry("undone", "-", 1, details=("running",))),
        lambda s: s.ledger.append(Entry("undone", "-", 99, details=("queued",))),
    ],
    checker.all_ends: [
        lambda s: s.store.jobs.update({1: "queued"}),
        lambda s: s.store.plans.update({1: "running"}),
        lambda s: s.store.firings.append(Firing("wait", 14, 1, "waiting", None)),
        lambda s: s.ledger.append(Entry("stuck", "-", details=("never:", "fires"))),
    ],
    checker.no_internal_error: [
        lambda s: s.logs.update(beta="2030-01-01 00:00:00 ERROR A loop failed\n"),
        lambda s: s.logs.update(beta="Traceback (most recent call last):\n"),
        lambda s: s.ledger.append(Entry("refusal", "-/2", details=("internal:",))),
    ],
}


def test_a_clean_record_passes():
    assert checker.check(Story()) == {}


@pytest.mark.parametrize("name", checker.RULES)
def test_each_violation_of_a_rule_is_caught(name):
    for number, violate in enumerate(VIOLATIONS[checker.RULES[name]]):
        violate(story := Story())
        assert name in checker.check(story), number


def test_an_attempt_on_a_node_that_was_given_up_may_run_on_beside_others():
    story = Story()
    last = story.run(*(f"narrow/2/{n}" for n in range(work.NARROW + 1)))
    story.store.attempts[last, 1] = SILENT
    assert checker.check(story) == {}


@pytest.mark.parametrize(
    ("order", "is_excused"),
    [
        ("errand over backup restore", False),
        ("errand backup over restore", True),
        ("backup errand over restore", True),
        ("backup errand restore over", True),
        ("backup restore errand over", False),
    ],
)
def test_only_work_that_a_restore_has_touched_may_be_lost(order, is_excused):
    story = Story()
    story.ledger += [Entry(kind, "-/2" if kind[0] in "eo" else "-") for kind in order.split()]
    story.ledger.append(Entry("job.submit", "wide/2/0", 99))
    assert list(checker.check(story)) == ([] if is_excused else ["nothing acknowledged is lost"])


@pytest.mark.parametrize(("leap", "is_excused"), [(("13", "19"), True), (("1", "9"), False)])
def test_only_the_times_within_a_leap_may_have_no_run(leap, is_excused):
    story = Story()
    story.ledger.append(Entry("leap", "-", details=leap))
    story.store.firings.append(Firing("wait", 20, 1, "skipped", None))
    assert list(checker.check(story)) == ([] if is_excused else ["each nominal time has one run"])


def test_a_seed_gives_the_same_faults_again(tmp_path):
    parts = [Disk(tmp_path), Clock(tmp_path / "clock")]
    first, again, other = (faults.draw(Random(n), parts, list(faults.KINDS), 50) for n in (1, 1, 2))
    assert first == again != other


def test_scripts_and_functions_write_the_same_ledger(tmp_path, monkeypatch):
    path = tmp_path / "ledger"
    env = {"CHAOS_LEDGER": path, "CHAOS_NODE": "beta", "TOCKWORK_JOB_ID": 7, "TOCKWORK_ATTEMPT": 2}
    for name, value in env.items():
        monkeypatch.setenv(name, str(value))
    subprocess.run(
        ["bash", "-c", f"{ledger.SHELL}LABEL=a; SPAN=0; begin; finish succeeded"], check=True
    )
    ledger.work("a", 0, "failed")
    both = [Entry("start", "a", 7, 2, "beta"), Entry("end", "a", 7, 2, "beta", ("succeeded",))]
    assert ledger.read(path) == both * 2
