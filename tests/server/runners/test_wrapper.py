"""The wrapper around a job's program, and its going on from one job to the next."""

import asyncio
import os
import signal
from pathlib import Path

import psutil
import pytest

from tests.support.waiting import PATIENCE, eventually
from tests.support.watching import is_gone
from tockwork_server.runners import programs, status, wrapper
from tockwork_server.runners.wrapper import Order, Wrappers


async def printed(live, script):
    job = await live.ended(await live.shell(script))
    assert job["state"] == "succeeded", job
    return (await live.log_of(job["id"])).split()


@pytest.fixture
async def run(tmp_path):
    """Gives an order to a wrapper, and returns the outcome and the log."""
    wrappers = Wrappers(os.environ)

    async def run(*argv, env=None, **options):
        files = tmp_path / "status", tmp_path / "log"
        with files[0].open("wb") as held, files[1].open("wb") as log, wrappers.hired() as hired:
            await hired.give(Order(argv, env or {}, **options), held.fileno(), log.fileno())
            await asyncio.wait_for(hired.done, PATIENCE)
        return status.read(files[0]).outcome, files[1].read_text()

    yield run
    wrappers.close()


async def test_jobs_share_a_wrapper_but_no_group_variable_folder_or_file(live, tmp_path):
    look = "echo $PPID $(ps -o pgid= $$) ${ONCE:-unset} $PWD $(ls /proc/$$/fd)"
    job = await live.run("shell", {"script": look, "env": {"ONCE": "set"}, "cwd": str(tmp_path)})
    first, second = (await live.log_of(job["id"])).split(), await printed(live, look)
    assert first[0] == second[0]
    assert first[1] != second[1]
    assert first[2:4] == ["set", str(tmp_path)]
    assert second[2:4] == ["unset", str(Path.home())]
    assert first[4:] == second[4:]


async def test_ending_a_job_spares_what_an_earlier_one_left_behind(live):
    """It has no variable, file or group of its job's, and only its session could betray it."""
    [left] = await printed(live, "env -i bash -c 'set -m; sleep 300 >&- 2>&- 9>&- & echo $!'")
    try:
        id = await live.shell("echo ready; sleep 300")
        await live.printed(id, "ready")
        await live.call("job.cancel", id=id)
        assert (await live.ended(id))["state"] == "cancelled"
        assert not is_gone(int(left))
    finally:
        os.kill(int(left), signal.SIGKILL)


async def test_a_job_starts_though_the_waiting_wrapper_was_killed(live):
    [first] = await printed(live, "echo $PPID")
    os.kill(int(first), signal.SIGKILL)
    assert await printed(live, "echo $PPID") != [first]


async def test_a_wrapper_that_gets_no_job_exits(live, monkeypatch):
    monkeypatch.setattr(wrapper, "IDLE_SECONDS", 0.05)
    [pid] = await printed(live, "echo $PPID")
    await eventually(lambda: not psutil.pid_exists(int(pid)))


async def test_a_kill_of_the_jobs_group_is_recorded_with_its_last_output(live):
    job = await live.ended(await live.shell("echo last words; kill -9 0"))
    assert (job["state"], job["exit_code"]) == ("failed", 137)
    assert await live.log_of(job["id"]) == "last words\n"


async def test_the_program_gets_no_signal_ignored(run):
    _, log = await run("/bin/grep", "SigIgn", "/proc/self/status")
    ignored = int(log.split()[1], 16)
    sat_out = signal.SIGPIPE, signal.SIGXFSZ, signal.SIGTERM, signal.SIGHUP, signal.SIGINT
    assert not [number for number in sat_out if ignored >> (number - 1) & 1]


async def test_an_order_may_be_larger_than_the_socket_holds(run):
    env = {f"V{n}": "é" * 50_000 for n in range(8)}
    outcome, log = await run("/bin/sh", "-c", 'printf %s "$V7"', env=env)
    assert (outcome.exit_code, log) == (0, env["V7"])


def with_and_without_env_file(script):
    (env := script.with_name("env")).write_text("PASSWORD=a-long-secret")
    env.chmod(0o600)
    argv = f'argv = ["{script}", "it ran"]'
    return f'job_types = {{plain = {{{argv}}}, secret = {{{argv}, env_file = "{env}"}}}}'


async def test_a_script_with_no_first_line_runs_in_sh(start_hub, tmp_path):
    (script := tmp_path / "script").write_text('echo "$1"')
    script.chmod(0o700)
    live = await start_hub(settings=with_and_without_env_file(script))
    for command in ("plain", "secret"):
        assert await live.log_of((await live.run(command))["id"]) == "it ran\n"


@pytest.mark.parametrize(
    ("first_line", "argument", "code", "cause"),
    [("#!/no/such", "", 127, "No such file"), ("#!/bin/sh", "x" * 2**22, 126, "list too long")],
    ids=["no interpreter", "too long"],
)
async def test_why_a_program_cannot_start_is_its_error(
    run, tmp_path, first_line, argument, code, cause
):
    (script := tmp_path / "script").write_text(f"{first_line}\n")
    script.chmod(0o700)
    outcome, _ = await run(str(script), argument, exit_copy=tmp_path / "copy")
    assert (outcome.state, outcome.exit_code) == ("failed", code)
    assert cause in outcome.error
    assert status.read(tmp_path / "copy").outcome == outcome


@pytest.mark.parametrize(
    ("first_line", "cause"),
    [
        ("#! /no/such -x", "needs '/no/such', which was not found, or may not be run."),
        ("#!/etc/passwd", "needs '/etc/passwd', which was not found, or may not be run."),
        ("#!/bin/sh\r", "has Windows line ends (CRLF). Save it with LF."),
    ],
)
async def test_the_error_names_a_bad_interpreter(start_hub, tmp_path, first_line, cause):
    (script := tmp_path / "script").write_text(f"{first_line}\n")
    script.chmod(0o700)
    live = await start_hub(settings=with_and_without_env_file(script))
    assert (await live.run("plain"))["error"] == f"The program '{script}' {cause}"
    job = await live.run("secret")
    assert await live.log_of(job["id"]) == f"The program '{script}' {cause}\n"


def test_the_error_names_a_folder_that_cannot_be_entered(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may enter any
    error = programs.obstacle("/bin/sh", tmp_path)
    assert error == f"Its working folder, {tmp_path}, cannot be entered."


async def test_the_wrappers_text_is_neither_on_its_command_line_nor_given_to_a_job(live):
    [pid] = await printed(live, "echo $PPID ${TOCKWORK_WRAPPER:-}")
    assert len(" ".join(psutil.Process(int(pid)).cmdline()[1:])) < 80


async def test_copies_that_cannot_be_opened_leave_the_log_whole(run, tmp_path):
    copies = tmp_path / "gone/job.out", tmp_path / "gone/job.err"
    _, log = await run("/bin/sh", "-c", "echo one; echo two >&2", stream_copies=copies)
    assert sorted(log.split()) == ["one", "two"]
