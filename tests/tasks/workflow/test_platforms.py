"""The platforms of global.cylc, with real nodes and a real Slurm."""

import pytest

from tests.support.waiting import eventually
from tests.support.workflows import Workflow, one_line, source
from tockwork_server.errors import Conflict
from tockwork_tasks.workflow.reader.site_settings import RUNNERS

in_slurm = pytest.mark.xdist_group("slurm")

HPC = "[platforms]; [[hpc]]; job runner = slurm; hosts = localhost; "


async def errors(flow):
    return {id[2:]: task["error"] for id, task in (await flow.instances()).items()}


def saying(name, more=""):
    return f"[[{name}]]; hosts = localhost; global init-script = WHERE='{name}'; {more}"


async def test_a_task_gets_the_platform_that_cylc_would_choose(site):
    patterns = (r"box\d{1,2}", "box1.", "x, y", ".*host")
    live = await site(
        f"[platforms]; {''.join(map(saying, patterns))}[[far]]; hosts = nowhere; "
        "[[localhost]]; global init-script = WHERE=here; [[y]]; global init-script = WHERE=y; "
        "[platform groups]; [[both]]; platforms = far, y, x; "
        "[[[selection]]]; method = definition order; "
    )
    wanted = {
        "": "here",
        "platform = box7": r"box\d{1,2}",
        "platform = box12": "box1.",
        "platform = x": "x, y",
        "platform = both": "y",
        "platform = box$(pick)": r"box\d{1,2}",
        "[[[job]]]; batch system = background": ".*host",
    }
    tasks = "".join(f"[[t{n}]]; {line}; " for n, line in enumerate(wanted))
    flow = await Workflow(live).start(
        " & ".join(f"t{n}" for n in range(len(wanted))),
        f'[[root]]; script = echo "$WHERE"; {tasks}',
        files=[{"path": "bin/pick", "text": "#!/bin/sh\necho 3", "executable": True}],
    )
    assert await flow.outcome() == "completed"
    assert [await flow.printed(f"1/t{n}") for n in range(len(wanted))] == list(wanted.values())
    assert await flow.happened(id="1/t5") == ["submitted", "started", "succeeded"]


async def test_a_platform_that_cannot_be_used_is_submit_failed_with_the_cause(site):
    live = await site(
        "[platforms]; [[far]]; submission retry delays = 2*PT0S; "
        "[[old]]; hosts = localhost; job runner = pbs; "
    )
    flow = await Workflow(live).start(
        "a & b & c & d & e & f",
        "[[a]]; platform = fra; [[b]]; platform = far; [[c]]; platform = $(echo old); "
        "[[d]]; platform = $(echo oh >&2 && false); [[e]]; [[[remote]]]; host = $(echo moon); "
        "[[f]]; platform = far; submission retry delays = PT0S",
    )
    assert await flow.outcome() == "stalled"
    assert set((await flow.states()).values()) == {"submit-failed"}
    said = await errors(flow)
    assert "The known ones are: localhost, far, old." in said["a"]
    assert "The host 'far' cannot be reached: ssh: tests reach" in said["b"]
    assert "job runner 'pbs'" in said["c"]
    assert said["d"].endswith("exited with status 1. oh")
    assert "has the host 'moon'" in said["e"]
    assert await flow.happened(id="1/b") == ["submission retry"] * 2 + ["submission failed"]
    assert await flow.happened(id="1/f") == ["submission retry", "submission failed"]


@pytest.mark.parametrize("choice", ["platform = old", "[[[job]]]; batch system = pbs"])
async def test_a_job_runner_that_tockwork_lacks_blocks_the_play_of_what_uses_it(site, choice):
    live = await site("[platforms]; [[old]]; hosts = localhost; job runner = pbs; ")
    assert await (await Workflow(live, "other").start("a")).outcome() == "completed"
    flow, words = Workflow(live), "The platform 'old' has the job runner 'pbs'"
    runtime = f"[[a]]; [[[simulation]]]; default run length = PT0S; [[a]]; {choice}"
    assert words in (await flow.put(source=source("a", runtime)))["warnings"][-1]
    assert words in (await flow.why())["advice"]
    with pytest.raises(Conflict, match=words):
        await flow.play()
    await flow.play(mode="simulation")
    assert await flow.outcome() == "completed"


async def test_a_platforms_host_runs_the_job_only_if_it_sees_the_run_folder(
    site, start_hub, postgres
):
    database = postgres.new_database()
    live = await site("[platforms]; [[there]]; hosts = b; ", database=database, node="a")
    await start_hub("other", database=database, node="b")
    runtime = "[[x, y]]; platform = there; [[x]]; script = rm ../../../.tockwork/marker"
    flow = await Workflow(live).start("x => y", runtime)
    assert await flow.outcome() == "stalled"
    x, y = (await flow.instances()).values()
    assert (x["state"], (await live.ended(x["job"]))["node"]) == ("succeeded", "b")
    assert await flow.happened(id="1/y") == ["submission failed"]
    assert "The node 'b', a host of the platform 'there', does not see" in y["error"]


async def test_a_host_that_does_not_see_the_run_folder_is_passed_over(site, start_hub, postgres):
    database = postgres.new_database()
    text = "[platforms]; [[there]]; hosts = b, a, localhost; [[[selection]]]; "
    live = await site(f"{text}method = definition order", database=database, node="a")
    await start_hub("other", database=database, node="b")
    runtime = "[[x]]; script = rm ../../../.tockwork/marker; [[y]]; platform = $(echo there)"
    flow = await Workflow(live).start("x => y", runtime)
    assert await flow.outcome() == "completed"
    assert await flow.happened(id="1/y") == ["submitted", "started", "succeeded"]
    failed = (await live.call("job.list", state="failed"))["items"]
    assert [job["node"] for job in failed] == ["a", "b"]


async def test_a_task_that_waits_for_a_host_goes_to_another_when_that_stops(
    site, start_hub, postgres, gate
):
    database = postgres.new_database()
    text = "[platforms]; [[there]]; hosts = b, a; [[[selection]]]; method = definition order"
    live = await site(text, database=database, node="a")
    other = await start_hub("other", database=database, node="b")
    await other.call("node.settings", name="b", settings={"slots": 1})
    busy = await live.call("job.submit", command="shell", args={"script": gate.wait}, node="b")

    async def is_running():
        return (await live.call("job.get", id=busy["id"]))["state"] == "running"

    await eventually(is_running)
    flow = await Workflow(live).start("x", "[[x]]; platform = there")
    await flow.reaches("1/x", "submitted")
    await other.stop()
    assert await flow.outcome() == "completed"
    assert await flow.happened(id="1/x") == ["submitted", "started", "succeeded"]
    [x] = (await flow.instances()).values()
    assert (x["submits"], (await live.ended(x["job"]))["node"]) == (1, "a")


@in_slurm
async def test_a_message_that_comes_before_the_poll_starts_the_task_first(slurm, site):
    live = await site(HPC)
    flow = await Workflow(live).start(
        "a:submit => early; a:half => b",
        "[[a]]; platform = hpc; [[[outputs]]]; half = half; [[[directives]]]; --hold =",
    )
    await flow.reaches("1/early", "succeeded")
    logs = live.home / (await flow.get())["folder"] / "log/job/1/a/01"
    job = (await flow.instances())["1/a"]["job"]
    (logs / f"job.{job}.messages").write_text('{"severity": "INFO", "message": "half"}\n')
    await flow.reaches("1/b", "succeeded")
    assert await flow.happened(id="1/a") == ["submitted", "started", "half"]
    await flow.kill("1/a")
    await flow.reaches("1/a", "failed")


@in_slurm
async def test_a_task_is_submitted_until_slurm_starts_it_and_its_token_stays_hidden(
    slurm, site, gate, tmp_path
):
    live = await site(f"{HPC}[[[directives]]]; --comment = site; --nice = 5; ")
    script = one_line(f"printenv TOCKWORK_TOKEN >{tmp_path}/token; cylc message half; {gate.wait}")
    heard = tmp_path / "heard"
    handler = f"echo %(platform_name)s %(job_runner_name)s %(job_id)s >{heard}"
    flow = await Workflow(live).start(
        "a:submit => early; a:start => b; a:half => c",
        f"[[a]]; platform = hpc; execution time limit = PT2M30S; script = {script}; "
        f"[[[events]]]; submitted handlers = {handler}; "
        "[[[outputs]]]; half = half; [[[directives]]]; --hold =; --comment = mine",
    )
    await flow.reaches("1/early", "succeeded")
    assert await flow.states() == {"1/a": "submitted", "1/early": "succeeded"}
    (id,) = slurm.jobs()
    (job,) = (await live.call("job.list", state="running"))["items"]
    assert f"waits in Slurm's queue, as job {id}" in job["pending"]
    assert slurm("squeue", "-h", "-j", id, "-o%j %k %l %y") == "a.1.flow mine 3:00 5"
    await eventually(lambda: heard.exists() and heard.read_text() == f"hpc slurm {id}\n")
    slurm("scontrol", "release", id)
    await flow.reaches("1/c", "succeeded")
    shown = slurm("scontrol", "-dd", "show", "job", id)
    shown += slurm("scontrol", "write", "batch_script", id, "-") + slurm.calls()
    assert (tmp_path / "token").read_text().strip() not in shown
    gate.open()
    assert await flow.outcome() == "completed"
    assert await flow.happened(id="1/a") == ["submitted", "started", "half", "succeeded"]


@in_slurm
async def test_a_broadcast_mends_a_directive_that_slurm_rejects_and_moves_a_task(slurm, site):
    live = await site(HPC)
    flow = await Workflow(live).start(
        "a => b & c",
        "[[root]]; script = echo ${SLURM_JOB_NAME:-here}; [[c]]; [[[job]]]; batch system = slurm; "
        "[[a]]; platform = hpc; [[[directives]]]; --partition = none; ",
    )
    assert await flow.outcome() == "stalled"
    assert "invalid partition specified: none" in (await errors(flow))["a"]
    assert await flow.happened(id="1/a") == ["submission failed"]
    settings = ["[directives]--partition=main", "platform=hpc"]
    await live.call("broadcast.put", workflow="flow", settings=settings, namespaces=["a", "b"])
    await flow.trigger("1/a")
    assert await flow.outcome() == "completed"
    assert [await flow.printed(f"1/{name}") for name in "abc"] == [f"{n}.1.flow" for n in "abc"]


@in_slurm
async def test_a_submission_that_overruns_is_submit_failed_though_it_got_through(slurm, site):
    live = await site(f"[scheduler]; process pool timeout = PT3S; {HPC}")
    slurm.instead("sbatch", '"$@" >/dev/null; sleep 100')
    flow = await Workflow(live).start(
        "a & b",
        "[[root]]; platform = hpc; [[[directives]]]; --hold =; [[b]]; [[[directives]]]; -D = x",
    )
    assert await flow.outcome() == "stalled"
    assert set((await flow.states()).values()) == {"submit-failed"}
    said = await errors(flow)
    assert "sbatch was killed" in said["a"]
    assert "The directive '-D' cannot be set" in said["b"]
    await eventually(lambda: set(slurm.jobs().values()) <= {"CANCELLED"})


@in_slurm
async def test_another_node_posts_the_end_of_a_task_whose_submitter_is_down(
    slurm, site, start_hub, postgres
):
    database = postgres.new_database()
    live = await site(HPC.replace("localhost", "b"), database=database, node="a")
    submitter = await start_hub("other", database=database, node="b")
    runtime = "[[x]]; platform = hpc; script = echo done; [[[directives]]]; --hold ="
    flow = await Workflow(live).start("x:submit => early; x:start & x => y", runtime)
    await flow.reaches("1/early", "succeeded")
    await submitter.stop()
    slurm("scontrol", "release", *slurm.jobs())
    assert await flow.outcome() == "completed"
    assert await flow.printed("1/x") == "done"
    await submitter.start()
    await eventually(lambda: not list((submitter.home / "slurm").iterdir()))


@in_slurm
async def test_the_files_that_directives_name_get_what_the_log_gets(slurm, site, tmp_path):
    live = await site(HPC)
    (tmp_path / "kept").write_text("before\n")
    wanted = {
        "a": f"--output = {tmp_path}/%x $(b) 100%%",
        "b": f"-o {tmp_path}/%j.out =; --err = b.err",
        "c": f"--output = {tmp_path}/kept; --error = {tmp_path}/kept; --open-mode = append",
        "d": "--output = /no/such/folder",
    }
    tasks = "".join(f"[[{name}]]; [[[directives]]]; {text}; " for name, text in wanted.items())
    script = one_line("echo $SLURM_JOB_ID; echo oh >&2")
    flow = await Workflow(live).start(
        "a & b & c & d", f"[[root]]; platform = hpc; script = {script}; {tasks}"
    )
    assert await flow.outcome() == "completed"
    a, b, c, d = [sorted((await flow.printed(f"1/{name}")).splitlines()) for name in wanted]
    assert a[1:] == b[1:] == c[1:] == ["oh"]
    assert sorted((tmp_path / "a.1.flow $(b) 100%").read_text().split()) == a
    assert (tmp_path / f"{b[0]}.out").read_text() == f"{b[0]}\n"
    assert next(live.home.glob("workflows/flow/*/b.err")).read_text() == "oh\n"
    first, *added = (tmp_path / "kept").read_text().split()
    assert (first, sorted(added)) == ("before", [c[0], "oh"])
    assert "/no/such/folder" in d[2]


async def test_the_job_runners_that_a_site_may_name_are_the_hubs_systems(live):
    assert sorted(RUNNERS) == sorted(live.hub.spools)
