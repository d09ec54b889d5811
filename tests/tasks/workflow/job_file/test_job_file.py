"""Job files, run by bash. What they are held to was observed in jobs of Cylc 8.7."""

import os
import signal
import subprocess

import pytest

from tests.support.definitions import flow
from tockwork_server.runners.slurm.system import Slurm
from tockwork_tasks.workflow.job_file import login
from tockwork_tasks.workflow.job_file.context import SHIM, JobContext, RunContext
from tockwork_tasks.workflow.job_file.folders import usual_folders
from tockwork_tasks.workflow.job_file.text import job_file
from tockwork_tasks.workflow.shim.install import install

ALL_SCRIPTS = "; ".join(
    f"{name}-script = echo {name} $*" for name in ("init", "env", "pre", "post", "err", "exit")
)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "it's a $run"


@pytest.fixture
def start(tmp_path, folder):
    def start(runtime, task="a", **changes):
        definition = flow("a & b<m,s>", runtime, parameters="m = 7; s = x")
        shared = RunContext("site/daily", "u", str(folder), "360day", "20300101T0000Z", None)
        shared = shared._replace(
            **{key: changes.pop(key) for key in {*changes} & {*shared._fields}}
        )
        lineage = definition.runtime.lineage(task)
        context = JobContext(shared, "20300230T0000Z", task, lineage, 3, 2)._replace(**changes)
        text = job_file(context, definition.runtime.settings(task))
        (tmp_path / "job").write_text(text)
        (folder / ".tockwork").mkdir(parents=True, exist_ok=True)
        login.install(folder)
        return subprocess.Popen(
            ["bash", tmp_path / "job"],
            env={"PATH": os.defpath, "HOME": str(tmp_path)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    return start


@pytest.fixture
def run(start, folder):
    def run(*args, **changes):
        with usual_folders(folder, "20300230T0000Z/a/03"), start(*args, **changes) as job:
            return job.communicate()[0].splitlines(), job.returncode

    return run


@pytest.fixture
def variables(run):
    def variables(runtime, *args, **changes):
        lines, status = run(f"[[root]]; script = env; {runtime}", *args, **changes)
        assert status == 0, lines
        return dict(line.split("=", 1) for line in lines if "=" in line)

    return variables


@pytest.mark.parametrize(
    ("script", "after", "status"),
    [
        ("echo main", ["main", "post", "exit"], 0),
        ("return 0", ["post", "exit"], 0),
        ("exit 0", ["exit"], 0),
        ("exec true", ["exit"], 0),
        ("trap 'echo mine' EXIT", ["post", "mine", "exit"], 0),
        ("exit 3", ["err ERR"], 3),
        ("false | true", ["err ERR"], 1),
        ("(: $UNSET) 2>/dev/null", ["err ERR"], 1),
        ("kill -TERM $$", ["post", "err TERM"], 143),
        ('wait "$CYLC_TASK_MESSAGE_STARTED_PID" 2>/dev/null || true', ["post", "exit"], 0),
    ],
)
def test_scripts_run_in_order_until_one_fails(run, script, after, status):
    ran = run(f"[[a]]; {ALL_SCRIPTS}; script = {script}", global_init_script="echo global")
    assert ran == (["global", "init", "env", "pre", *after], status)
    assert run(f"[[a]]; script = {script}")[1] in (status, 128 - status)  # negative: a signal


def test_only_the_init_script_shares_variables_with_the_last_scripts(run):
    runtime = "[[a]]; init-script = I=1; pre-script = P=2; exit-script = echo $I ${P:-} ${A:-}"
    assert run(f"{runtime}; [[[environment]]]; A = 3") == (["1"], 0)


def test_an_init_script_knows_its_try_and_may_choose_the_work_folder(run):
    runtime = (
        "[[b<m,s>]]; init-script = I=mine && echo $CYLC_TASK_JOB $CYLC_TASK_TRY_NUMBER"
        ' $CYLC_TASK_PARAM_m; work sub-directory = $I; script = basename "$PWD"'
    )
    assert run(runtime, "b_m7_x") == (["20300230T0000Z/b_m7_x/03 2 7", "mine"], 0)


@pytest.mark.parametrize("variable", [None, Slurm.id_variable])
def test_the_job_id_is_the_one_that_kill_or_scancel_takes(start, folder, tmp_path, variable):
    (tmp_path / ".profile").write_text("export SLURM_JOB_ID=4711")
    logs = folder / "log/job/20300230T0000Z/a/03"
    logs.mkdir(parents=True)
    with start("[[a]]; init-script = exit", id_variable=variable) as job:
        job.communicate()
    assert (logs / "job.status").read_text() == f"CYLC_JOB_ID={4711 if variable else job.pid}\n"


def test_a_failing_init_exit_or_err_script_changes_no_outcome(run):
    assert run("[[a]]; init-script = false; exit-script = false") == ([], 0)
    assert run("[[a]]; script = exit 4; err-script = exit 0") == ([], 4)


def test_a_killed_job_runs_its_err_script(start):
    with start("[[a]]; script = echo on && exec sleep 100; err-script = echo $1") as job:
        assert job.stdout.readline() == "on\n"
        os.killpg(job.pid, signal.SIGTERM)
        assert job.stdout.read().splitlines()[-1] == "TERM"
    assert job.returncode == 143


def test_the_work_catches_no_signal_that_ends_it_since_an_exec_would_lose_that(run):
    script = "me=$BASHPID && grep SigCgt /proc/$me/status"
    [line], _ = run(f"[[a]]; script = {script}; err-script = true")
    caught = int(line.split()[1], 16)
    assert [it for it in (signal.SIGTERM, signal.SIGXCPU) if caught >> (it - 1) & 1] == []


def test_the_environment_is_evaluated_in_order(variables, tmp_path):
    written = {
        "A": ("$FROM_ENV_SCRIPT", "1"),
        "B": ("~/a b/$A", f"{tmp_path}/a b/1"),
        "C": ("~", str(tmp_path)),
        "D": ("~ x", "~ x"),
        "E": ('a "b" c', "a b c"),
        "F": ("%(m)03d-%(s)s", "007-x"),
        "G": ("$(echo $A$A) 100%", "11 100%"),
        "H": ("", ""),
        "I": ("a\\\"b 'c'", "a\"b 'c'"),
    }
    lines = "; ".join(f"{name} = {text}" for name, (text, _) in written.items())
    runtime = f"env-script = FROM_ENV_SCRIPT=1; [[b<m,s>]]; [[[environment]]]; {lines}"
    found = variables(runtime, "b_m7_x")
    assert {name: found[name] for name in written} == {n: v for n, (_, v) in written.items()}
    assert (found["CYLC_TASK_PARAM_m"], found["CYLC_TASK_PARAM_s"]) == ("7", "x")


def test_a_variable_whose_command_fails_fails_the_job(run):
    assert run("[[a]]; script = echo main; [[[environment]]]; A = $(exit 5)") == ([], 5)


def test_literals_are_never_evaluated(variables):
    text = "~/$(echo no) `echo no` '\"\\"
    found = variables(
        "[[[environment]]]; A = $NEW; B = $(exit 1); C = $B",
        literals={"B": text, "NEW": text},
        rose_environment=(("ROSE", text),),
    )
    assert {found[name] for name in ("A", "B", "C", "NEW", "ROSE")} == {text}


def test_a_literal_with_a_bad_name_runs_nothing(run):
    lines, status = run("[[a]]; script = echo main", literals={"A[$(echo ran >&2)]": ""})
    assert status == 1
    assert not {"ran", "main"} & set(lines)


def test_a_job_knows_who_and_where_it_is(variables, folder):
    found = variables("[[F]]; [[a]]; inherit = F", utc_mode=True)
    expected = {
        "CYLC_WORKFLOW_ID": "site/daily",
        "CYLC_WORKFLOW_NAME_BASE": "daily",
        "CYLC_WORKFLOW_FINAL_CYCLE_POINT": "None",
        "CYLC_SUITE_SHARE_DIR": f"{folder}/share",
        "CYLC_TASK_JOB": "20300230T0000Z/a/03",
        "CYLC_TASK_TRY_NUMBER": "2",
        "CYLC_TASK_NAMESPACE_HIERARCHY": "root F a",
        "PWD": f"{folder}/work/20300230T0000Z/a",
        "PYTHONPATH": f"{folder}/share/lib/python:{folder}/lib/python:",
        "TZ": "UTC",
    }
    assert {name: found[name] for name in expected} == expected
    assert found["PATH"].startswith(f"{folder}/share/bin:{folder}/bin:")


def test_a_work_folder_stays_unless_it_is_empty(run, folder):
    run("[[a]]; script = touch kept; work sub-directory = $CYLC_TASK_NAME/x y")
    run("[[a]]; work sub-directory = 20300230T0000Z/own")
    run("[[a]]")
    assert (folder / "work/a/x y/kept").exists()
    assert not list((folder / "work/20300230T0000Z").iterdir())
    assert (folder / "share/cycle/20300230T0000Z").is_dir()


def test_isodatetime_counts_from_the_cycle_point_on_its_calendar(run, folder):
    install(folder / SHIM)
    assert run("[[a]]; script = isodatetime ref --offset=P1D") == (["20300301T0000Z"], 0)
