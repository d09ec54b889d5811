"""Ending a job ends its work, whatever groups and sessions it has made."""

import os
import shutil
import signal
import sys
from contextlib import suppress

import pytest

from tests.support.waiting import eventually, until
from tests.support.watching import is_gone
from tests.support.workflows import Workflow, source
from tockwork_server.runners.command_pool import Limits

SETTINGS = 'node.kill_grace = 0.3\njob_types.py.python = "chores:run"'
WAYS = [
    "timeout 600 WORK &",
    "(set -m; WORK & wait) &",
    "setsid -w WORK &",
    "(setsid WORK >/dev/null 2>&1 9>&- &)",
    "(env -i setsid WORK &)",
]
FORK = """
if not os.fork():
    os.setsid()
    if not os.fork():
        open({pids!r}, "a").write(f"{{os.getpid()}}\\n")
        time.sleep(120)
    os._exit(0)
"""


class Work:
    """Processes that sit out a TERM. Each notes its pid, and any of an earlier try that is alive."""

    def __init__(self, folder):
        self.file, self.overlaps, self.script = folder / "pids", folder / "overlaps", folder / "all"
        self.file.touch()
        (work := folder / "work").write_text(f"trap '' TERM; echo $$ >>{self.file}; exec sleep 120")
        lines = [way.replace("WORK", f"/bin/sh {work}") for way in WAYS]
        alive = (
            f"for p in $(cat {self.file}); do grep -s . /proc/$p/cmdline; done >>{self.overlaps}"
        )
        self.script.write_text("\n".join([alive, *lines, "wait"]))
        self.command = f"bash {self.script}"

    def pids(self):
        return [int(pid) for pid in self.file.read_text().split()]

    def alive(self):
        return [pid for pid in self.pids() if not is_gone(pid)]

    async def begun(self, count=len(WAYS)):  # noqa: B008
        await eventually(lambda: len(self.pids()) >= count)


@pytest.fixture
def work(tmp_path):
    if sys.platform != "linux":
        pytest.skip("timeout and setsid are Linux's")
    work = Work(tmp_path)
    yield work
    for pid in work.alive():
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


@pytest.fixture
async def live(start_hub):
    live = await start_hub(settings=SETTINGS)
    (live.home / "chores.py").write_text("import os, time\ndef run(code): exec(code)")
    return live


async def test_a_cancelled_script_leaves_nothing_and_spares_other_jobs(live, work, gate):
    other = await live.shell(gate.wait)
    id = await live.shell(work.command)
    await work.begun()
    await live.call("job.cancel", id=id)
    assert ((await live.ended(id))["state"], work.alive()) == ("cancelled", [])
    gate.open()
    assert (await live.ended(other))["state"] == "succeeded"


async def test_a_cancelled_function_leaves_nothing(live, work):
    code = FORK.format(pids=str(work.file)) + f"os.system({work.command!r})"
    id = (await live.call("job.submit", command="py", args={"code": code}))["id"]
    await work.begun(len(WAYS) + 1)
    await live.call("job.cancel", id=id)
    assert ((await live.ended(id))["state"], work.alive()) == ("cancelled", [])


async def test_no_retry_overlaps_an_attempt_that_timed_out(live, work):
    job = await live.ended(await live.shell(work.command, timeout=1, retries=1, retry_delay=0))
    assert (job["state"], job["attempt"], len(work.pids())) == ("failed", 2, 2 * len(WAYS))
    assert (work.alive(), work.overlaps.read_text()) == ([], "")


async def test_no_try_of_a_task_overlaps_the_one_before(live, work):
    limits = "execution time limit = PT1S; execution retry delays = 2*PT0S"
    flow = await Workflow(live).start("a", f"[[a]]; script = {work.command}; {limits}")
    await flow.reaches("1/a", "failed")
    assert len(work.pids()) == 3 * len(WAYS)
    assert (work.alive(), work.overlaps.read_text()) == ([], "")


async def test_a_command_that_overruns_in_the_pool_leaves_nothing(live, work, tmp_path):
    async def limits():
        return Limits(timeout=1)

    live.hub.commands.read_limits = limits
    work.script.write_text(work.script.read_text().replace("env -i ", ""))
    done = await live.hub.commands.execute(work.command.split(), {}, tmp_path)
    assert (done.status, len(work.pids()), work.alive()) == (None, len(WAYS), [])


def test_a_hub_that_died_between_term_and_kill_finishes_the_ending(serve, work):
    hub = serve(settings="node.kill_grace = 100")
    id = hub.client.call("job.submit", command="shell", args={"script": work.command})["id"]
    until(lambda: len(work.pids()) == len(WAYS))
    hub.cli.start("job", "cancel", id)  # which waits for the end
    until(lambda: "exit" in next(hub.home.glob("attempts/*.*")).read_text())
    hub.kill()
    (hub.home / "tockwork.toml").write_text("node.kill_grace = 0.1")
    hub.start()
    assert hub.client.call("job.wait", id=id, timeout=60)["state"] == "cancelled"
    assert work.alive() == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows a deleted file")
@pytest.mark.parametrize("command", ["shell", "py"])
async def test_a_job_whose_base_folder_was_copied_away_runs_once(
    live, start_hub, tmp_path, gate, command
):
    script = f"echo run >>{tmp_path}/runs; echo begun; {gate.wait}; echo done"
    args = {"script": script} if command == "shell" else {"code": f"os.system({script!r})"}
    live.configure(f"node.stop_grace = 0\n{SETTINGS}")
    id = (await live.call("job.submit", command=command, args=args, retries=1, retry_delay=0))["id"]
    await live.printed(id, "begun")
    await live.stop()
    shutil.copytree(live.home, tmp_path / "moved")
    shutil.rmtree(live.home)
    moved = await start_hub("moved")
    await moved.run("shell", {"script": "sleep 0.2"})
    assert await moved.state_of(id) == "running"
    gate.open()
    job = await moved.ended(id)
    assert (job["state"], (tmp_path / "runs").read_text()) == ("succeeded", "run\n")
    assert await moved.log_of(id) == "begun\ndone\n"


def test_a_handler_is_not_run_again_beside_the_one_that_a_dead_hub_left(serve, work):
    hub = serve()
    work.script.write_text(work.script.read_text().replace("env -i ", ""))
    text = source("a", f"[[a]]; script = true; [[[events]]]; succeeded handlers = {work.command}")
    hub.client.call("workflow.put", name="flow", source=text)
    hub.client.call("workflow.play", name="flow")
    until(lambda: len(work.pids()) == len(WAYS))
    hub.kill()
    hub.start()
    until(lambda: len(work.pids()) == 2 * len(WAYS))
    assert work.overlaps.read_text() == ""
    hub.stop()
    assert work.alive() == []
