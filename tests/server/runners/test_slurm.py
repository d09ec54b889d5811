"""Declared job types in a real Slurm."""

import pytest

from tests.support import clusters
from tests.support.advice import follow, why_of_job
from tests.support.job_types import declared_types
from tests.support.waiting import eventually, until
from tockwork_server import nodes
from tockwork_server.errors import Invalid
from tockwork_server.jobs.model import Cause, Outcome
from tockwork_server.runners.slurm import directives, ending
from tockwork_server.runners.spool.system import Entry

pytestmark = pytest.mark.xdist_group("slurm")

TYPES = """
[node]
slots = 1
[job_types.now]
argv = ["bash", "-c", "{script}"]
runner = "slurm"
directives = { "--ntasks" = 1, "--export" = "NONE", "--comment" = "a $(b) 'c' --array=1-3" }
[job_types.held]
argv = ["bash", "-c", "{script}"]
runner = "slurm"
directives = { "--hold" = "" }
"""


@pytest.fixture
async def live(slurm, start_hub, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "my%j.state"))
    return await start_hub(settings=TYPES)


async def submit(live, command, script, **options):
    return (await live.call("job.submit", command=command, args={"script": script}, **options))[
        "id"
    ]


async def told(live, id, words):
    """Wait until job.why says so, and give the job's id in Slurm."""

    async def look():
        reason = (await live.call("job.why", id=id))["reason"]
        return words in reason and reason

    return (await eventually(look)).split("as job ")[1].split()[0].strip(".,")


async def test_a_job_runs_in_slurm_with_its_directives_as_text_and_its_own_status(live, slurm):
    good = await submit(live, "now", 'echo "$SLURM_JOB_ID"; echo "$TOCKWORK_JOB_ID" >/dev/stderr')
    bad = await submit(live, "now", "exit 3", retries=1, retry_delay=0)
    assert (await live.ended(good))["state"] == "succeeded"
    in_slurm, in_hub = (await live.log_of(good)).split()
    assert in_hub == str(good)
    assert "Comment=a $(b) 'c' --array=1-3" in slurm("scontrol", "show", "job", in_slurm)
    job = await live.ended(bad)
    assert (job["state"], job["exit_code"], job["attempt"]) == ("failed", 3, 2)
    assert len(slurm.jobs()) == 3
    await eventually(lambda: not list((live.home / "slurm").iterdir()))
    assert list(live.home.parent.glob("my%j.state/tockwork/jobs/*")) == []


async def test_a_pending_job_holds_no_slot_says_why_and_is_timed_from_its_start(live, slurm, gate):
    id = await submit(live, "held", f"echo begun; {gate.wait}", timeout=3600)
    in_slurm = await told(live, id, "Slurm's reason: JobHeldUser")
    assert slurm("squeue", "-h", "-j", in_slurm, "-o%l") == "1:00:00"
    assert (await live.run("noop"))["state"] == "succeeded"
    live.clock.step(4000)
    await live.restart()
    live.clock.step(-4000)
    slurm("scontrol", "release", in_slurm)
    await told(live, id, "It is running in Slurm")
    live.clock.step(4000)
    await live.restart()
    assert (await live.ended(id))["error"] == "Timed out: it ran past its limit of 3600 s."
    assert slurm.jobs() == {in_slurm: "CANCELLED"}


async def test_cancelling_is_scancel_and_a_job_that_slurm_ends_has_failed(live, slurm, gate):
    script = f"trap 'exit 0' TERM; echo begun; {gate.wait}"
    ours, theirs = [await submit(live, "now", script) for _ in range(2)]
    waiting = await submit(live, "held", script)
    await live.printed(ours, "begun")
    await live.printed(theirs, "begun")
    await told(live, waiting, "It waits")
    slurm("scancel", await told(live, theirs, "running"))
    await live.call("job.cancel", id=ours)
    await follow(live, await why_of_job(live, waiting, "pending"), "pending", "job.cancel")
    jobs = [await live.ended(id) for id in (ours, waiting, theirs)]
    assert [job["state"] for job in jobs] == ["cancelled", "cancelled", "failed"]
    assert "It was cancelled in Slurm" in jobs[2]["error"]
    await eventually(lambda: list(slurm.jobs().values()) == ["CANCELLED"] * 3)


async def test_ends_are_known_while_squeue_fails_and_after_slurm_has_forgotten(live, slurm, gate):
    slurm.instead("squeue", "echo 'the controller is away' >&2; exit 1")
    waiting = await submit(live, "held", "true")
    good, bad = [await submit(live, "now", f"{gate.wait}; exit {status}") for status in (0, 4)]
    killed = await submit(live, "now", "trap 'exit 0' TERM; echo begun; sleep 100")
    unheard = await submit(live, "now", "exit 5")
    never_started = await told(live, waiting, "the controller is away")
    assert (await live.ended(unheard))["exit_code"] == 5
    await live.printed(killed, "begun")
    in_slurm = await told(live, killed, "running")
    await live.stop()
    slurm.instead("squeue", '"$@" | grep -E "PENDING|RUNNING|COMPLETING"; exit 0')
    gate.open()
    slurm("scancel", in_slurm, never_started)
    await eventually(lambda: not slurm.jobs())
    await live.start()
    jobs = [await live.ended(id) for id in (good, bad, killed, waiting)]
    assert [job["state"] for job in jobs] == ["succeeded", "failed", "failed", "failed"]
    assert jobs[1]["exit_code"] == 4
    assert "It was cancelled in Slurm" in jobs[2]["error"]
    assert "without starting" in jobs[3]["error"]


def test_kill_9_before_or_after_sbatch_gets_through_submits_once(slurm, serve, gate, tmp_path):
    hub, marks = serve(settings=TYPES), tmp_path / "marks"
    early, late = tmp_path / "early", tmp_path / "late"
    ids = []
    for script, reached in (
        (f'touch {early}; {gate.wait}; "$@"', early),
        (f'id=$("$@"); touch {late}; {gate.wait}; echo "$id"', late),
    ):
        slurm.instead("sbatch", script)
        args = {"script": f"echo $TOCKWORK_JOB_ID >>{marks}"}
        ids.append(hub.client.job.submit(command="now", args=args)["id"])
        until(reached.exists)
    hub.kill()
    hub.start()
    gate.open()
    assert [clusters.ended(hub, id)["state"] for id in ids] == ["succeeded"] * 2
    assert sorted(map(int, marks.read_text().split())) == ids
    assert len(slurm.jobs()) == 2


async def test_a_job_that_the_first_release_submitted_is_followed_in_its_folder(live, slurm):
    id = await submit(live, "held", "true")
    in_slurm = await told(live, id, "It waits")
    await live.stop()
    [folder] = (live.home / "slurm").iterdir()
    folder.unlink()
    folder.mkdir()
    files = {"submission": "\npid 7\nexit 0\n", "begun": f"{in_slurm}\n", "ended": "exit 6\n"}
    for name, text in files.items():
        (folder / name).write_text(text)
    await live.start()
    assert (await live.ended(id))["exit_code"] == 6
    assert list(slurm.jobs()) == [in_slurm]
    await eventually(lambda: not folder.exists())


async def test_an_sbatch_that_fails_after_getting_through_is_followed_if_its_job_runs(live, slurm):
    slurm.instead("sbatch", '"$@" >/dev/null; until [ -s begun ]; do sleep 0.05; done; exit 1')
    assert (await live.run("now", {"script": "true"}))["state"] == "succeeded"
    assert len(slurm.jobs()) == 1


@pytest.mark.parametrize(
    ("name", "value", "word"),
    [
        ("--mem", "2G", "--mem=2G"),
        ("--exclusive", "", "--exclusive"),
        ("-p", "short", "-pshort"),
        ("-p short", "", "-pshort"),
        ("--account north", None, "--account=north"),
        ("--wait-all-nodes", "1", "--wait-all-nodes=1"),
    ],
)
def test_a_directive_is_one_word(name, value, word):
    assert directives.as_words({name: value}) == [word]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("--mem", "2G\n#SBATCH --array=1-9"),
        ("other.sh", ""),
        ("--", ""),
        (":", ""),
        ("-Dx", ""),
        ("-Ha1-9", ""),
        ("--arr", "1-9"),
        ("--chdir /", ""),
        ("--wrap", "id"),
    ],
)
def test_a_directive_that_is_no_option_or_is_the_hubs_to_set_is_refused(name, value):
    entry = {"argv": ["true"], "runner": "slurm", "directives": {name: value}}
    with pytest.raises(Invalid, match="The directive") as refusal:
        declared_types({"a": entry})
    assert refusal.value.field == "job_types.a.directives"


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"argv": ["true"], "directives": {}}, 'needs runner = "slurm"'),
        ({"python": "a:b", "runner": "slurm"}, "needs argv"),
    ],
)
def test_a_job_type_that_half_asks_for_slurm_is_refused(entry, words):
    with pytest.raises(Invalid, match=words):
        declared_types({"a": entry})


@pytest.mark.parametrize("entry", [Entry("7", "TIMEOUT", "TimeLimit"), None])
def test_slurms_time_limit_fails_a_job_that_exits_with_0(entry, tmp_path):
    """Slurm's shortest limit is a minute, so its line is given here as it writes it."""
    line = (
        "slurmstepd: error: *** JOB 7 ON n CANCELLED AT 2026-01-01T00:01:00 DUE TO TIME LIMIT ***"
    )
    (tmp_path / "log").write_text("" if entry else f"work\n{line}\n")
    own = Outcome(Cause.SUCCEEDED, exit_code=0)
    outcome = ending.outcome("7", own, entry, tmp_path / "log", began=True)
    assert (outcome.state, outcome.error[:9]) == ("failed", "Timed out")


async def test_a_job_in_slurm_is_not_lost_with_the_silence_of_its_node(live, gate):
    id, plain = await submit(live, "held", "true"), await live.shell(gate.wait)
    await told(live, id, "It waits")
    hub = live.hub
    await hub.store.write(lambda tx: hub.orphans.lose_to_silence(tx, nodes.read_all(tx)[0]))
    assert (await live.state_of(id), await live.state_of(plain)) == ("running", "lost")


async def test_slurms_final_state_decides_though_the_script_exits_0(live, slurm):
    """Slurm enforces no memory without the machine's cgroups, so squeue is made to report it."""
    slurm.instead("squeue", '"$@" | sed s/COMPLETED/OUT_OF_MEMORY/')
    job = await live.ended(await submit(live, "now", "true"))
    assert (job["state"], job["exit_code"], "out of memory" in job["error"]) == ("failed", 0, True)


@pytest.mark.parametrize("event", ["oom-kill event(s)", "oom_kill event", "oom_kill events"])
def test_a_kill_for_memory_is_read_from_the_log_once_slurm_has_forgotten_it(tmp_path, event):
    (log := tmp_path / "log").write_text(f"error: Detected 1 {event} in StepId=7.batch. Some of")
    own = Outcome(Cause.SUCCEEDED, exit_code=0)
    assert "out of memory" in ending.outcome("7", own, None, log, began=True).error
    assert ending.outcome("8", own, None, log, began=True) == own
