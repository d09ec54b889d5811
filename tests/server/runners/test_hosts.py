"""Declared job types on a host that has only ssh."""

import os
import signal
from contextlib import suppress

import psutil
import pytest

from tests.support import clusters
from tests.support.hubs import OPERATOR
from tests.support.job_types import declared_types
from tests.support.two_homes import lose_login1_once_it_has_a_folder
from tests.support.waiting import eventually, until
from tockwork_server.errors import Forbidden, Invalid
from tockwork_server.runners.spool import runner
from tockwork_server.runners.transport import connection, host

pytestmark = pytest.mark.xdist_group("far")

TYPES = """
node.kill_grace = 1
[job_types]
there = { host = "login1", argv = ["bash", "-c", "{script}"] }
batch = { host = "login1", argv = ["bash", "-c", "{script}"], runner = "slurm" }
words = { host = "login1", argv = ["printf", "<%s>", "{a}", "{b}"], cwd = "~/" }
secret = { host = "login1", argv = ["bash", "-c", "{script}"], env_file = "db.env" }
unknown = { host = "stranger", argv = ["true"] }
"""


@pytest.fixture
async def live(far, start_hub):
    return await start_hub(settings=TYPES)


async def submit(live, script, command="there", **options):
    job = await live.call("job.submit", command=command, args={"script": script}, **options)
    return job["id"]


async def why(live, id, code):
    async def look():
        found = await live.call("job.why", id=id)
        return found["code"] == code and found["reason"]

    return await eventually(look)


def command_lines():
    lines = (each.info["cmdline"] for each in psutil.process_iter(["cmdline"]))
    return [" ".join(line) for line in lines if line]


async def test_jobs_run_there_through_one_login_with_their_words_status_and_log(live, far):
    before = far.logins
    words = {"a": 'it\'s $(id) `id` \\ "é" *\n;x', "b": ""}
    said = await live.run("words", words)
    assert await live.log_of(said["id"]) == f"<{words['a']}><>"
    script = f"pwd; ls {live.home} 2>/dev/null; python3 -V 2>/dev/null; head -c 3000000 /dev/zero"
    ids = [await submit(live, each) for each in (script, *(f"exit {n}" for n in range(20)))]
    assert [(await live.ended(id))["exit_code"] for id in ids] == [0, *range(20)]
    log = await live.call("job.log", id=ids[0])
    assert log["text"].startswith(f"{far.home}\n\ufffd")
    assert log["size"] == len(f"{far.home}\n") + 3_000_000
    assert far.logins == before + 1
    await live.stop()
    assert [*far.spool.iterdir(), *(live.home / "ssh").iterdir()] == []


async def test_a_crash_does_not_put_the_jobs_command_in_its_log(live):
    id = await submit(live, "echo last; kill -SEGV $$")
    assert "SIGSEGV" in (await live.ended(id))["error"]
    assert await live.log_of(id) == "last\n"


def test_the_log_can_be_followed(far, far_gate, serve):
    hub = serve(settings=TYPES)
    args = {"script": f"echo first; {far_gate.wait}; echo last"}
    following = hub.cli.start(
        "job", "log", "--follow", hub.client.job.submit(command="there", args=args)["id"]
    )
    following.printed("first")
    far_gate.open()
    assert (following.wait(), following.output.split()[:2]) == (0, ["first", "last"])


async def test_a_secret_is_on_no_command_line_and_in_no_file_or_log(live, far, far_gate):
    secret = f"s3cr'et*{os.urandom(4).hex()}"
    (live.home / "db.env").write_text(f'PASSWORD="{secret}"\n')
    script = f'echo "is $PASSWORD ${{#PASSWORD}}"; {far_gate.wait}; printf %s "$PASSWORD" >&2'
    id = await submit(live, script, "secret")
    await live.printed(id, "is *** 16")
    assert not [line for line in command_lines() if secret[-8:] in line]
    files = [*far.spool.rglob("*"), *live.home.rglob("*")]
    holders = [it.name for it in files if it.is_file() and secret[-8:].encode() in it.read_bytes()]
    assert holders == ["db.env"]
    far_gate.open()
    await live.ended(id)
    assert await live.log_of(id) == "is *** 16\n***"


@pytest.mark.parametrize("restarts", [False, True])
async def test_a_secret_that_arrived_with_no_answer_goes_with_its_cancelled_job(
    live, far, monkeypatch, restarts
):
    run = host.Host.run

    async def lose_the_answer(self, script):
        answer = await run(self, script)
        if "hunter22" in script:
            far.down()
            raise host.Unreachable("The line was cut.")
        return answer

    monkeypatch.setattr(host.Host, "run", lose_the_answer)
    (live.home / "db.env").write_text("PASSWORD=hunter22\n")
    id = await submit(live, "true", "secret")
    await why(live, id, "host_unreachable")
    await live.call("job.cancel", id=id)
    assert (await live.ended(id))["state"] == "cancelled"
    assert "hunter22" in next(far.spool.glob("*/variables")).read_text()
    if restarts:
        await live.stop()
    far.up()
    if restarts:
        await live.start()
    await eventually(lambda: not [*far.spool.iterdir(), *(live.home / "ssh").iterdir()])


async def test_a_secret_does_not_stay_on_the_host_that_its_job_has_left(live, far, monkeypatch):
    lose_login1_once_it_has_a_folder(far, monkeypatch)
    (live.home / "db.env").write_text("PASSWORD=hunter22\n")
    id = await submit(live, "true", "secret")
    await why(live, id, "host_unreachable")
    await live.stop()
    settings = live.home / "tockwork.toml"
    settings.write_text(settings.read_text().replace("login1", "login2"))
    await live.start()
    assert (await live.ended(id))["state"] == "succeeded"
    assert "hunter22" in next(far.spool.glob("*/variables")).read_text()
    far.up()
    await eventually(lambda: not [*far.spool.iterdir(), *(live.home / "ssh").iterdir()])


async def test_a_cancel_does_not_wait_for_a_login_and_other_jobs_still_use_that(
    live, far, far_gate, monkeypatch
):
    monkeypatch.setattr(host, "START", f"{far_gate.wait}; {host.START}")
    before = far.logins
    unwanted, wanted = await submit(live, "touch unwanted"), await submit(live, "true")
    await eventually(lambda: far.logins > before)
    await live.call("job.cancel", id=unwanted)
    assert (await live.ended(unwanted))["state"] == "cancelled"
    far_gate.open()
    assert (await live.ended(wanted))["state"] == "succeeded"
    assert (far.logins, (far.home / "unwanted").exists()) == (before + 1, False)


async def test_a_cancel_in_slurm_ends_what_has_lost_its_parent(live, far_slurm):
    script = "(trap '' TERM; setsid sleep 781 &); echo begun; sleep 782"
    ids = [await submit(live, script, "batch") for _ in range(8)]  # the signals race
    for id in ids:
        await live.printed(id, "begun")
    for id in ids:
        await live.call("job.cancel", id=id)
    jobs = [await live.ended(id) for id in ids]
    assert {(job["state"], job["exit_code"]) for job in jobs} == {("cancelled", 143)}
    assert [line for line in command_lines() if line.startswith("sleep 78")] == []


async def test_a_cancel_or_a_time_limit_ends_the_whole_job_and_a_killed_one_is_lost(live, far):
    script = "(trap '' TERM; setsid sleep 771 &); env -i setsid sleep 772 & echo begun; sleep 773"
    ids = [await submit(live, script, **options) for options in ({}, {"timeout": 1}, {})]
    for id in ids:
        await live.printed(id, "begun")
    await live.call("job.cancel", id=ids[0])
    pid = (await why(live, ids[2], "running")).split("as process ")[1].split(",")[0]
    os.kill(int(pid.rpartition(":")[2]), signal.SIGKILL)
    jobs = [await live.ended(id) for id in ids]
    assert [job["state"] for job in jobs] == ["cancelled", "failed", "lost"]
    assert jobs[1]["error"] == "Timed out: it ran past its limit of 1 s."
    assert [line for line in command_lines() if line.startswith("sleep 77")] == []


async def test_an_outage_is_told_and_loses_nothing(live, far, far_gate):
    running = await submit(live, f"echo before; {far_gate.wait}; echo after; exit 3")
    limited = await submit(live, "echo before; sleep 774", timeout=1.5)
    await live.printed(running, "before")
    await live.printed(limited, "before")
    far.down()
    waiting, unwanted = await submit(live, "true"), await submit(live, "true")
    for id in (running, waiting):
        assert "port 2201: Connection refused" in await why(live, id, "host_unreachable")
    [notice] = (await live.call("inbox.list"))["items"]
    assert (notice["kind"], notice["count"]) == ("host.unreachable", 1)
    assert "Connection refused" in notice["message"]
    await live.call("job.cancel", id=unwanted)
    assert (await live.ended(unwanted))["state"] == "cancelled"
    far_gate.open()
    await eventually(lambda: "sleep 774" not in command_lines())
    await eventually(lambda: any(far.spool.glob(f"{limited}.*/ended")))
    far.up()
    jobs = [await live.ended(id) for id in (running, waiting, limited)]
    assert [job["exit_code"] for job in jobs[:2]] == [3, 0]
    assert jobs[2]["error"].startswith("Timed out")
    assert jobs[2]["ended"] <= jobs[1]["started"]  # so not when the Hub heard of it
    assert await live.log_of(running) == "before\nafter\n"


async def test_a_host_with_an_unknown_key_is_refused_and_a_job_there_can_be_given_up(
    live, far, far_gate
):
    id = (await live.call("job.submit", command="unknown"))["id"]
    assert "Host key verification failed" in await why(live, id, "host_unreachable")
    id = await submit(live, f"echo begun; {far_gate.wait}")
    await live.printed(id, "begun")
    far.down()
    next((live.home / "ssh").glob(f"{id}.*")).unlink()
    assert (await live.ended(id))["state"] == "lost"


async def test_a_host_takes_only_so_many_jobs_at_once(far, far_gate, start_hub, monkeypatch):
    monkeypatch.setattr(runner, "MOST_PROCESSES", 1)
    live = await start_hub(settings=TYPES)
    await live.printed(await submit(live, f"echo begun; {far_gate.wait}"), "begun")
    await live.stop()
    await live.start()
    second = await submit(live, "true")

    async def is_waiting():
        return "jobs on its host to end" in await why(live, second, "pending")

    await eventually(is_waiting)
    far_gate.open()
    assert (await live.ended(second))["state"] == "succeeded"


@pytest.mark.parametrize("command", ["there", "batch"])
def test_each_job_runs_once_though_the_hub_and_its_connections_die_in_mid_submit(
    far, far_slurm, serve, command
):
    hub, marks = serve(settings=TYPES), far.home / f"{command}.marks"
    script, ids = f"echo $TOCKWORK_JOB_ID | tee -a {command}.marks", []
    for file in ("script", "submission", "begun", "submission"):
        new = [hub.client.job.submit(command=command, args={"script": script})["id"] for _ in "abc"]
        ids += new
        with suppress(AssertionError):  # it can come and go between two looks
            until(lambda file=file, new=new: list(far.spool.glob(f"{new[0]}.*/{file}")), 0.3)
        far.cut()
    hub.kill()
    hub.start()
    assert [clusters.ended(hub, id)["state"] for id in ids] == ["succeeded"] * len(ids)
    assert sorted(map(int, marks.read_text().split())) == ids
    assert [hub.client.job.log(id=id)["text"] for id in ids] == [f"{id}\n" for id in ids]


async def test_a_request_to_start_that_arrives_after_the_jobs_end_runs_nothing(
    live, far, monkeypatch
):
    """The first connection falls silent with that request in it, and wakes when all is over."""
    run, frozen = host.Host.run, []

    async def freeze_at_start(self, script):
        if script.startswith("set -m") and not frozen:
            [shell] = [child for each in far.sessions() for child in each.children()]
            frozen.append(shell)
            shell.suspend()
            monkeypatch.setattr(connection, "PATIENCE", 2)
        return await run(self, script)

    monkeypatch.setattr(host.Host, "run", freeze_at_start)
    assert (await live.run("there", {"script": "echo ran >>late"}))["state"] == "succeeded"
    await eventually(lambda: not list(far.spool.iterdir()))
    frozen[0].resume()
    await eventually(lambda: frozen[0] not in far.processes())
    assert (far.home / "late").read_text() == "ran\n"


async def test_only_an_admin_may_give_free_text_and_no_argument_chooses_the_host(live):
    with pytest.raises(Forbidden):
        await live.call("job.submit", by=OPERATOR, command="words", args={"a": "", "b": ""})
    for name in ("{where}", "-oProxyCommand=true", "a b"):
        live.configure(f'job_types.a = {{ host = "{name}", argv = ["true"] }}')
        with pytest.raises(Invalid, match="host"):
            live.hub.settings.read_if_changed()
    with pytest.raises(Invalid, match="needs argv"):
        declared_types({"a": {"python": "a:b", "host": "login1"}})
