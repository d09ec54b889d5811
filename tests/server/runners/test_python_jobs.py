"""Job types that are Python functions, well behaved or not."""

import asyncio
import os
import signal

import pytest

from tests.support.hubs import OPERATOR
from tests.support.waiting import eventually
from tests.support.watching import is_gone

MODULE = """
import asyncio, ctypes, os, pathlib, signal, subprocess, sys, threading, time

def run(code):
    scope = dict(globals())
    exec(code, scope)
    return scope.get("result")

async def later(n=1):
    await asyncio.sleep(0)
    return n + 1
"""
SETTINGS = """
node.kill_grace = 0.3
job_types.py.python = "chores:run"
job_types.later = { python = "chores:later", args.properties.n = { type = "integer", default = 4 } }
job_types.absent.python = "no_such_module:run"
"""
PID = "result = os.getpid()"


@pytest.fixture
async def live(start_hub):
    live = await start_hub(settings=SETTINGS)
    (live.home / "chores.py").write_text(MODULE)
    return live


async def run(live, code, **options):
    return await live.run("py", {"code": code}, **options)


async def begin(live, code):
    """Start a job, and give its id and its worker's pid."""
    args = {"code": f"print(os.getpid(), 'ready')\n{code}"}
    id = (await live.call("job.submit", command="py", args=args))["id"]
    await live.printed(id, "ready")
    return id, int((await live.log_of(id)).split()[0])


def wait_at(gate):
    return f"subprocess.run(['bash', '-c', {gate.wait!r}])"


async def test_a_function_gets_keywords_and_defaults_and_may_be_async(live):
    assert (await live.run("later", by=OPERATOR))["result"] == 5
    assert (await live.run("later", {"n": 1}))["result"] == 2


async def test_a_worker_stays_warm_and_what_one_job_did_to_it_is_undone(live):
    mess = "os.environ['LEFT'] = '1'; os.chdir('/'); sys.stdout.close(); sys.stderr = None"
    first = await run(live, f"{mess}; {PID}")
    look = "os.getpid(), os.getcwd(), os.getenv('LEFT'), os.getenv('TOCKWORK_JOB_ID')"
    second = await run(live, f"print('a'); print('b', file=sys.stderr); result = {look}")
    home = os.path.realpath(os.environ["HOME"])
    assert second["result"] == [first["result"], home, None, str(second["id"])]
    assert await live.log_of(second["id"]) == "a\nb\n"
    assert first["result"] != os.getpid()


async def test_all_that_a_function_prints_goes_to_its_own_log(live):
    job = await run(
        live, r"print('é', '\ud800'); os.write(1, b'\xff\n'); os.system('echo c'); print(end='d')"
    )
    quiet = await run(live, "result = sys.stdin.read()")
    assert await live.log_of(job["id"]) == "é \\ud800\n\ufffd\nc\nd"
    assert (quiet["result"], await live.log_of(quiet["id"])) == ("", "")


async def test_what_a_full_disk_refused_does_not_reach_the_next_log(live):
    refused = await run(live, "os.dup2(os.open('/dev/full', os.O_WRONLY), 1); print('mine')")
    assert refused["error"].startswith("OSError")
    assert await live.log_of((await run(live, "print('next')"))["id"]) == "next\n"


async def test_each_way_of_failing_is_told_in_words_and_harms_no_other_job(live, gate):
    bystander, _ = await begin(live, wait_at(gate))
    for code, error in [
        ("1 / 0", "ZeroDivisionError: division by zero"),
        ("sys.exit(3)", "SystemExit: 3"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        (r"raise ValueError('\0\ud800')", "ValueError: \ufffd?"),
        ("os._exit(4)", "Its Python worker exited with status 4."),
        ("ctypes.string_at(0)", "Its Python worker was ended by signal 11"),
        ("os.killpg(0, signal.SIGKILL)", "Its Python worker was ended by signal 9"),
        ("os.fork() or time.sleep(300); os._exit(5)", "Its Python worker exited with status 5."),
    ]:
        job = await run(live, code)
        assert (job["state"], job["error"][: len(error)]) == ("failed", error)
    assert "No module named 'no_such_module'" in (await live.run("absent"))["error"]
    assert (await run(live, "sys.exit()"))["state"] == "succeeded"
    gate.open()
    assert (await live.ended(bystander))["state"] == "succeeded"


async def test_the_traceback_is_in_the_log_without_the_workers_own_frames(live):
    log = await live.log_of((await run(live, "1 / 0"))["id"])
    assert ("chores.py" in log, "python_worker" in log) == (True, False)


async def test_a_result_that_cannot_be_kept_fails_the_job_without_running_it_again(live):
    for code, error in [
        ("result = {1}", "is not JSON"),
        ("result = float('nan')", "is not JSON"),
        ("result = []; result.append(result)", "is not JSON"),
        ("result = 'x' * 2**20", "over 1 MiB"),
        ("result = []\nfor _ in range(64): result = [result]", "nested over 64 deep"),
    ]:
        job = await run(live, code, retries=2, retry_delay=0)
        assert (job["state"], job["attempt"], error in job["error"]) == ("failed", 1, True)


async def test_a_large_argument_and_a_large_result_pass(live):
    assert (await run(live, f"result = '{'x' * 10**6}'"))["result"] == "x" * 10**6


async def test_a_fork_that_is_left_behind_does_not_answer_for_the_job(live):
    first = await run(live, f"child = os.fork()\nif child: os.waitpid(child, 0)\n{PID}")
    assert (await run(live, PID))["result"] == first["result"]


async def test_a_thread_that_is_left_behind_does_not_print_into_the_next_log(live):
    chatter = "import time\nwhile True: print('stray'); time.sleep(0.001)"
    first = await run(
        live, f"threading.Thread(target=exec, args=[{chatter!r}, {{}}]).start()\n{PID}"
    )
    second = await run(live, f"time.sleep(0.05); print('own')\n{PID}")
    assert await live.log_of(second["id"]) == "own\n"
    await eventually(lambda: is_gone(first["result"]))


async def test_cancel_ends_a_function_that_hangs_and_ignores_term(live):
    id, worker = await begin(
        live, "signal.signal(15, signal.SIG_IGN); print('deaf'); time.sleep(300)"
    )
    await live.printed(id, "deaf")
    assert (await live.call("job.cancel", id=id))["state"] == "cancelled"
    assert is_gone(worker)


async def test_a_time_limit_ends_a_function(live):
    job = await run(live, "time.sleep(300)", timeout=0.2)
    assert (job["state"], job["error"][:9]) == ("failed", "Timed out")


async def test_a_worker_that_died_while_idle_costs_no_attempt(live):
    os.kill((await run(live, PID))["result"], signal.SIGKILL)
    job = await run(live, PID)
    assert (job["state"], job["attempt"]) == ("succeeded", 1)


async def test_edited_code_holds_from_the_next_job_on(live):
    for text in ("'first'", "'the second'"):
        (live.home / "helper.py").write_text(f"value = {text}")
        assert repr((await run(live, "from helper import value as result"))["result"]) == text


async def test_a_module_is_found_in_the_types_folder_or_on_its_pythonpath(start_hub, tmp_path):
    (tmp_path / "far.py").write_text("def run(): return 'found'")
    live = await start_hub(
        settings=f"""[job_types]
        by_cwd = {{ python = "far:run", cwd = "{tmp_path}" }}
        by_path = {{ python = "far:run", env.PYTHONPATH = "{tmp_path}" }}
        nowhere = {{ python = "far:run", cwd = "/no/such" }}"""
    )
    assert [(await live.run(name))["result"] for name in ("by_cwd", "by_path")] == ["found"] * 2
    assert (await live.run("nowhere"))["error"] == "Its working folder, /no/such, does not exist."


async def test_a_function_does_not_see_the_hubs_token(live, monkeypatch):
    monkeypatch.setenv("SOME_HEADER", f"Bearer {live.token}")
    await live.restart()
    environment = (await run(live, "result = dict(os.environ)"))["result"]
    assert ("PATH" in environment, live.token in str(environment)) == (True, False)


async def test_a_graceful_stop_lets_a_function_end(live, gate):
    id, _ = await begin(live, f"{wait_at(gate)}; result = 'whole'")
    stopping = asyncio.create_task(live.stop())

    async def is_stopping():
        return (await live.call("node.list"))["items"][0]["state"] == "stopping"

    await eventually(is_stopping)
    assert not stopping.done()
    gate.open()
    await stopping
    assert list(live.hub.home.attempts.iterdir()) == []
    await live.start()
    assert (await live.call("job.get", id=id))["result"] == "whole"


async def test_a_function_that_outlasts_the_grace_is_picked_up_at_the_next_start(live, gate):
    live.configure("node.stop_grace = 0" + SETTINGS)
    id, worker = await begin(live, f"{wait_at(gate)}; result = 'whole'")
    await live.restart()
    gate.open()
    job = await live.ended(id)
    assert (job["result"], job["attempt"]) == ("whole", 1)
    await eventually(lambda: is_gone(worker))
