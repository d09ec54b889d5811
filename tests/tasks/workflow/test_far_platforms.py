"""Platforms whose hosts have only ssh: a real sshd, with a real Slurm behind it."""

import asyncio
import filecmp
import json
import shutil
import subprocess

import pytest

from tests.support.advice import follow, why_of_job
from tests.support.cases import on_one_hub
from tests.support.hubs import OPERATOR
from tests.support.two_homes import lose_login1_once_it_has_a_folder
from tests.support.waiting import eventually
from tests.support.workflows import Workflow, one_line, source
from tockwork_server.jobs import logs
from tockwork_tasks.workflow.running.remote_cleaner import RemoteCleaner
from tockwork_tasks.workflow.shim import remote as far_shim

pytestmark = pytest.mark.xdist_group("far")

IN_ORDER = "[[[selection]]]; method = definition order; "


def program(path, text):
    return {"path": path, "text": f"#!/bin/sh\n{text}\n", "executable": True}


async def test_a_workflow_is_installed_once_and_again_after_a_reload(far, far_gate, site):
    live = await site("[platforms]; [[login1]]; retrieve job logs = True; ")
    script = one_line(f"hello; echo oh >&2; cylc message half; {far_gate.wait}")
    looks = one_line(
        'hello; cat ~/cylc-run/"$CYLC_WORKFLOW_ID"/share/note; ls "$CYLC_WORKFLOW_RUN_DIR/bin"; '
        'echo "$PWD ${TOCKWORK_TOKEN:-}"; cylc broadcast 2>&1 || true'
    )
    note = 'echo noted >"$CYLC_WORKFLOW_SHARE_DIR/note"'
    parts = (
        "a:half => b; a & b => c",
        f"[[root]]; platform = login1; [[a]]; script = {script}; [[[outputs]]]; half = half; "
        f"[[b]]; init-script = true; script = {note}; [[c]]; script = {looks}",
    )
    before = far.logins
    files = [program("bin/hello", "echo one"), program("bin/old", "")]
    flow = await Workflow(live).start(*parts, files=files)
    await flow.reaches("1/b", "succeeded")
    [there] = (far.home / "cylc-run/flow").glob("run1-*")
    assert (there / "bin/hello").stat().st_ctime <= (there / "log/job/1/a/NN/job").stat().st_ctime
    await flow.put(source=source(*parts), files=[program("bin/hello", "echo two")])
    await flow.reload()
    far_gate.open()
    assert await flow.outcome() == "completed"
    *lines, refusal = (await flow.printed("1/c")).splitlines()
    assert lines == ["two", "noted", "hello", f"{there}/work/1/c "]
    assert "has only message and version" in refusal
    assert await flow.happened(id="1/a") == ["submitted", "started", "half", "succeeded"]
    [here] = live.home.glob("workflows/flow/*/log/job/1/a/01")
    assert (here / "job.out").read_text().startswith("one\n")
    assert (here / "job.err").read_text() == "oh\n"
    assert far.logins == before + 1


async def test_a_folder_goes_from_its_own_host_though_the_next_one_has_another_home(
    far, site, monkeypatch
):
    lose_login1_once_it_has_a_folder(far, monkeypatch)
    live = await site(f"[platforms]; [[p]]; hosts = login1, login2; {IN_ORDER}")
    flow = await Workflow(live).start("a", "[[a]]; platform = p; script = true")
    assert await flow.outcome() == "completed"
    assert any(far.spool.iterdir())
    far.up()
    await eventually(lambda: not [*far.spool.iterdir(), *(live.home / "ssh").iterdir()])


async def test_a_deleted_run_goes_there_too_though_the_host_is_down_then(far, site):
    live = await site("[platforms]; [[login1]]; ")
    runs, parts = far.home / "cylc-run", ("a", "[[a]]; platform = login1; script = true")
    flow = await Workflow(live).start(*parts)
    assert await flow.outcome() == "completed"
    await live.call("workflow.delete", name="flow")
    await eventually(lambda: not any(runs.iterdir()))

    flow = await Workflow(live).start(*parts)
    assert await flow.outcome() == "completed"
    (runs / "flow/run1").mkdir()  # as Cylc has them
    (runs / "flow/runN").symlink_to("run1")
    far.down()
    await live.call("workflow.delete", name="flow")
    await eventually(lambda: not any(live.home.glob("workflows/*")))
    await live.stop()
    far.up()
    await live.start()
    await eventually(lambda: sorted(each.name for each in runs.glob("flow/*")) == ["run1", "runN"])
    await eventually(lambda: not any((live.home / "installs").iterdir()))


@on_one_hub("turns", range(3))
async def test_the_cleaner_stops_with_the_hub_though_a_deletion_has_just_woken_it(live, turns):
    cleaner = RemoteCleaner(live.hub)
    running = asyncio.create_task(cleaner.run())
    await asyncio.sleep(0)
    cleaner.wake()
    for _ in range(turns):
        await asyncio.sleep(0)
    running.cancel()
    await eventually(running.cancelled, 5)


async def test_a_run_whose_folder_is_only_missing_here_stays_there(far, site):
    live = await site("[platforms]; [[login1]]; ")
    for name in ("kept", "gone"):
        flow = await Workflow(live, name).start("a", "[[a]]; platform = login1; script = true")
        assert await flow.outcome() == "completed"
    shutil.rmtree(live.home / "workflows/kept")
    [kept] = [it for it in (live.home / "installs").iterdir() if "/kept/" in it.read_text()]
    kept = kept.rename(kept.with_name("run0"))  # so it is looked at first
    await live.call("workflow.delete", name="gone")
    await eventually(lambda: not (far.home / "cylc-run/gone").exists())
    assert kept.exists()
    assert (far.home / "cylc-run/kept/flow.cylc").exists()


async def test_logs_are_capped_there_as_they_are_here(far, far_gate, site):
    live = await site("[platforms]; [[login1]]; retrieve job logs = True; ")
    size = logs.CAP + 2**23
    script = one_line(f"echo start; head -c {size} /dev/zero; echo end; {far_gate.wait}")
    flow = await Workflow(live).start("a", f"[[a]]; platform = login1; script = {script}")
    out = "cylc-run/flow/run1-*/log/job/1/a/01/job.out"

    def are_punched():
        found = [each.stat() for each in (*far.spool.glob("*/log"), *far.home.glob(out))]
        return [it.st_size > size > it.st_blocks * 512 + 2**22 for it in found] == [True, True]

    await eventually(are_punched)
    far_gate.open()
    assert await flow.outcome() == "completed"
    [there], [here] = far.home.glob(out), live.home.glob("workflows/flow/*/log/job/1/a/01")
    kept = there.read_bytes()
    assert (len(kept), kept[:6], kept[-4:]) == (logs.CAP, b"start\n", b"end\n")
    assert filecmp.cmp(there, here / "job.out", shallow=False)
    assert (here / "job.err").read_text() == ""


async def test_slurm_is_reached_through_whichever_host_answers(far, far_slurm, far_gate, site):
    hpc = "job runner = slurm; execution polling intervals = PT1H; "
    live = await site(f"[platforms]; [[hpc]]; hosts = gone, login1, login2; {hpc}{IN_ORDER}")
    script = one_line(
        f"echo $SLURM_JOB_NAME; ls {live.home} 2>/dev/null || true; cylc message begun; "
        f"{far_gate.wait}; cylc message 'CUSTOM: late'"
    )
    flow = await Workflow(live).start(
        "a & b:fail?; a:begun & b:begun => both",
        f"[[a, b]]; platform = hpc; script = {script}; [[[outputs]]]; begun = begun",
    )
    await flow.reaches("1/both", "succeeded")
    asked = far_slurm.calls().count("squeue")
    far.down()

    async def is_told():
        return "Connection refused" in (await flow.why(id="1/a"))["reason"]

    await eventually(is_told)
    assert far_slurm.calls().count("squeue") == asked
    await flow.kill("1/b")
    far.up("login2")
    await flow.reaches("1/b", "failed")
    await live.stop()
    far_gate.open()
    await live.start()
    assert await flow.outcome() == "completed"
    assert (await flow.printed("1/a")).splitlines()[0] == "a.1.flow"
    assert await flow.happened(id="1/a") == ["submitted", "started", "begun", "custom", "succeeded"]
    assert list(live.home.glob("workflows/flow/*/log/job/1/a/01/job.out")) == []


async def test_why_tells_of_a_kill_that_waits_for_its_host(far, far_gate, site):
    live = await site("[platforms]; [[login1]]; ")
    runtime = f"[[a, b]]; platform = login1; script = {one_line(far_gate.wait)}"
    flow = await Workflow(live).start("a:fail? & b:fail?", runtime)
    jobs = [(await flow.reaches(id, "running"))["job"] for id in ("1/a", "1/b")]
    far.down()
    for job in jobs:
        await why_of_job(live, job, "host_unreachable")
    assert "kill" not in (await flow.why())["reason"]
    await flow.set("1/b", outputs=["failed"])
    await flow.kill("1/a", "1/b")
    pending = "The kill of {} by admin is pending, and takes effect once its host is back."
    for id in ("1/a", "1/b"):
        for why in (await flow.why(id=id), await flow.why()):
            assert pending.format(id) in why["reason"]
            assert "The host 'login1' cannot be reached" in why["reason"]
    assert "admin cancelled it" in await follow(live, await flow.why(), "running", "job.why")
    far.up()
    assert [(await live.ended(job))["state"] for job in jobs] == ["cancelled"] * 2
    assert "pending" not in (await flow.why(id="1/a"))["reason"]


async def test_each_setting_of_a_platform_holds_or_says_what_is_wrong(far, far_slurm, site):
    live = await site(
        "[platforms]; [[gone]]; [[shared]]; hosts = login1; install target = localhost; "
        "[[plain]]; hosts = login1; job runner = slurm; use login shell = False; "
        "[[port]]; ssh command = ssh -p 2202; [[log.*]]; "
        f"[platform groups]; [[any]]; platforms = gone, port; {IN_ORDER}"
    )
    names = ("gone", "shared", "plain", "any", "login2")
    tasks = "".join(f"[[{name}]]; platform = {name}; " for name in (*names, "chosen"))
    flow = await Workflow(live).start(
        " & ".join((*names, "chosen")),
        f"[[root]]; script = echo ${{SSH_CONNECTION: -4}}; {tasks}",
        play={"paused": True},
    )
    chosen = {"settings": ["platform=login1"], "namespaces": ["chosen"]}
    await live.call("broadcast.put", by=OPERATOR, workflow="flow", **chosen)
    await flow.play()
    assert await flow.outcome() == "stalled"
    errors = {id[2:]: task["error"] for id, task in (await flow.instances()).items()}
    assert "port 1: Connection refused" in errors["gone"]
    assert "does not see the run folder" in errors["shared"]
    assert "Slurm did not take the job" in errors["plain"]
    assert "Only an admin may choose the host 'login1'" in errors["chosen"]
    assert [await flow.printed(id) for id in ("1/any", "1/login2")] == ["2202"] * 2


async def test_a_host_that_shares_the_run_folder_gets_no_install(far, site):
    live = await site(
        f"[install]; [[symlink dirs]]; [[[localhost]]]; run = {far.folder}/shared; "
        "[platforms]; [[login1]]; install target = localhost; "
    )
    runtime = "[[a]]; platform = login1; script = cylc message x; [[[outputs]]]; x = x"
    flow = await Workflow(live, "shared").start("a:x => b", runtime)
    assert await flow.outcome() == "completed"
    assert "INFO - x" in next((far.folder / "shared").rglob("a/01/job.out")).read_text()
    assert not (far.home / "cylc-run/shared").exists()


@pytest.mark.parametrize(
    ("args", "piped", "wanted"),
    [
        (['a "b" \\ & \x01\té\nc '], "", [("INFO", 'a "b" \\ & \x01\té\nc')]),
        (
            ["-p", "WARNING", "--", "w", "1/a/01", "-x", "CUSTOM: y"],
            "",
            [("WARNING", "-x"), ("CUSTOM", "y")],
        ),
        (["--severity=ERROR", "-"], "a\nb\n \n\nINFO:c", [("ERROR", "a\nb"), ("INFO", "c")]),
        (["three", "bare", "words"], "", []),
    ],
)
def test_the_far_cylc_message_writes_what_the_hub_reads(tmp_path, args, piped, wanted):
    (file := tmp_path / "messages").touch()
    env = {"TOCKWORK_MESSAGES": file, "CYLC_WORKFLOW_ID": "w", "CYLC_TASK_JOB": "1/a/01"}
    argv = ["bash", "-c", far_shim.SCRIPT, "cylc", "message", *args]
    done = subprocess.run(argv, env=env, input=piped.encode(), capture_output=True, check=False)
    said = map(json.loads, file.read_bytes().splitlines())
    assert [(each["severity"], each["message"]) for each in said] == wanted
    assert done.returncode == (not wanted)
