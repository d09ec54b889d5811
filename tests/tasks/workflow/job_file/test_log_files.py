"""The files in a try's folder, and when its task counts as started."""

from tests.support.waiting import eventually
from tests.support.watching import is_gone
from tests.support.workflows import Workflow, one_line
from tockwork_server.jobs.logs import CAP


async def test_each_try_has_its_streams_and_status_and_the_log_has_both(live_on_each):
    script = (
        "echo one && echo two >/dev/stdout && echo three >&2 && echo four >/dev/stderr && "
        "wait && ((CYLC_TASK_TRY_NUMBER == 2))"
    )
    runtime = f"[[a]]; script = {script}; execution retry delays = PT0S"
    flow = await Workflow(live_on_each).start("a", runtime)
    assert await flow.outcome() == "completed"
    logs = live_on_each.home / (await flow.get())["folder"] / "log/job/1/a"
    assert str((logs / "NN").readlink()) == "02"
    for number, ending in ("01", "ERR"), ("02", "SUCCEEDED"):
        assert (logs / number / "job.out").read_text() == "one\ntwo\n"
        assert (logs / number / "job.err").read_text() == "three\nfour\n"
        status = dict(
            line.split("=") for line in (logs / number / "job.status").read_text().split()
        )
        assert status["CYLC_JOB_EXIT"] == ending
        assert status["CYLC_JOB_PID"].isdigit()
        assert "2020" < status["CYLC_JOB_INIT_TIME"] < "3000"
    assert sorted((await flow.printed("1/a")).split()) == ["four", "one", "three", "two"]


async def test_an_unfinished_line_of_errors_shows_at_once_and_whole(live, gate):
    script = f"printf 'Pass\\0word: ' >&2 && {one_line(gate.wait)}"
    flow = await Workflow(live).start("a", f"[[a]]; script = {script}")
    errors = live.home / (await flow.get())["folder"] / "log/job/1/a/01/job.err"
    await eventually(lambda: errors.exists() and errors.read_bytes() == b"Pass\0word: ")
    gate.open()
    assert await flow.outcome() == "completed"


async def test_the_job_id_in_the_status_file_is_the_process_group(live):
    script = (
        "source $CYLC_TASK_LOG_ROOT.status && ((CYLC_JOB_ID == $(cut -d' ' -f5 /proc/$$/stat)))"
    )
    flow = await Workflow(live).start("a", f"[[a]]; script = {script}")
    assert await flow.outcome() == "completed"


async def test_the_status_file_names_a_signal_that_the_hub_did_not_send(live):
    runtime = "[[TERM, XCPU]]; script = ulimit -c 0 && kill -s $CYLC_TASK_NAME $$"
    flow = await Workflow(live).start("TERM:fail & XCPU:fail", runtime)
    assert await flow.outcome() == "completed"
    logs = live.home / (await flow.get())["folder"] / "log/job/1"
    for name in "TERM", "XCPU":
        assert f"CYLC_JOB_EXIT={name}\n" in (logs / name / "01/job.status").read_text()


async def test_a_signal_to_the_jobs_shell_ends_its_command_too(live, tmp_path):
    script = f"sleep 300 & echo $! >{tmp_path}/pid && kill $$"
    flow = await Workflow(live).start("a:fail", f"[[a]]; script = {script}")
    assert await flow.outcome() == "completed"
    assert is_gone(int((tmp_path / "pid").read_text()))


async def test_a_task_in_its_init_script_is_only_submitted(live, gate, tmp_path):
    runtime = (
        f"[[a, b]]; init-script = touch {tmp_path}/$$ && {one_line(gate.wait)}; script = sleep 100"
    )
    flow = await Workflow(live).start("a & b", runtime)
    await eventually(lambda: len(list(tmp_path.glob("[0-9]*"))) == 2)
    assert await flow.states() == {"1/a": "submitted", "1/b": "submitted"}
    await flow.kill("1/a")
    await flow.reaches("1/a", "submit-failed")
    gate.open()
    await flow.reaches("1/b", "running")
    await flow.kill("1/b")
    await flow.reaches("1/b", "failed")


async def test_a_stream_has_the_cap_of_a_log(live, gate):
    flood = 80 * 2**20
    script = f"echo first && head -c {flood} /dev/zero && {one_line(gate.wait)} && echo last"
    flow = await Workflow(live).start("a", f"[[a]]; script = {script}")
    out = live.home / (await flow.get())["folder"] / "log/job/1/a/01/job.out"
    await eventually(lambda: out.exists() and out.stat().st_size > flood)
    await eventually(lambda: out.stat().st_blocks * 512 < 65 * 2**20)
    gate.open()
    assert await flow.outcome() == "completed"
    kept = out.read_bytes()
    out.unlink()
    assert (len(kept), kept[:6], kept[-5:]) == (CAP, b"first\n", b"last\n")


async def test_a_try_that_outlives_the_hub_is_watched_and_finished_like_any(live, gate):
    script = f"head -c {80 * 2**20} /dev/zero && until [ -e ../../../go ]\n do sleep 0.05\n done"
    runtime = f'[[a]]; init-script = echo on && {one_line(gate.wait)}; script = """{script}"""'
    flow = await Workflow(live).start("a", runtime)
    folder = live.home / (await flow.get())["folder"]
    out = folder / "log/job/1/a/01/job.out"
    await eventually(lambda: out.exists() and out.stat().st_size)
    await live.restart()
    gate.open()
    try:
        await flow.reaches("1/a", "running")
    finally:
        (folder / "go").touch()
    assert await flow.outcome() == "completed"
    size = out.stat().st_size
    out.unlink()
    assert size == CAP
    assert out.with_name("job.status").read_text().count("CYLC_JOB_EXIT=SUCCEEDED\n") == 1
    assert not (folder / "work/1/a").exists()
