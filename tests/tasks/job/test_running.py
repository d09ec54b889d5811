"""Process jobs, from submit to their recorded end."""

import json
import os
import signal

import psutil
import pytest

from tests.support.hubs import OPERATOR
from tests.support.waiting import eventually
from tests.support.watching import is_gone
from tockwork_server.errors import Conflict, Forbidden, Invalid, NotFound, TooLarge
from tockwork_server.jobs import queries
from tockwork_server.jobs.fairness import Needs
from tockwork_server.jobs.model import Cause, End, Outcome


async def test_a_script_runs_and_its_status_and_output_are_kept(live_on_each):
    live = live_on_each
    job = await live.run("shell", {"script": "echo out; echo err >&2; exit 3"})
    assert (job["state"], job["exit_code"], job["attempt"]) == ("failed", 3, 1)
    assert job["created"] <= job["started"] <= job["ended"]
    assert await live.log_of(job["id"]) == "out\nerr\n"
    assert (await live.run("noop", {"any": ["thing"]}))["state"] == "succeeded"


async def test_writing_to_dev_stderr_does_not_empty_the_log(live):
    job = await live.run("shell", {"script": "echo one; echo two > /dev/stderr; echo three"})
    assert await live.log_of(job["id"]) == "one\ntwo\nthree\n"


async def test_a_job_gets_its_variables_and_none_of_the_hubs_secrets(
    start_hub, database, monkeypatch, tmp_path
):
    token = "a-token-that-the-owner-chose"
    (tmp_path / "home").mkdir()
    (tmp_path / "home/token").write_text(token)
    monkeypatch.setenv("TOCKWORK_TOKEN", token)
    monkeypatch.setenv("UNDER_ANOTHER_NAME", f"Bearer {token}")
    monkeypatch.setenv("DATABASE_URL", database or "none")
    live = await start_hub(database=database)
    args = {"script": "pwd; env", "env": {"PET": "a b'$c"}, "cwd": str(tmp_path)}
    job = await live.run("shell", args)
    lines = (await live.log_of(job["id"])).splitlines()
    assert lines[0] == str(tmp_path)
    assert {
        "PET=a b'$c",
        f"TOCKWORK_JOB_ID={job['id']}",
        f"TOCKWORK_ARGS={json.dumps(args)}",
    } <= set(lines)
    assert not [line for line in lines if token in line or "postgresql://" in line]


async def test_a_child_left_in_the_background_does_not_hold_the_job_open(live, gate):
    job = await live.run("shell", {"script": f"({gate.wait}) & echo done"})
    assert (job["state"], await live.log_of(job["id"])) == ("succeeded", "done\n")


async def test_a_missing_folder_fails_the_job_in_words(live):
    job = await live.run("shell", {"script": "true", "cwd": "/no/such/folder"})
    assert job["error"] == "Its working folder, /no/such/folder, does not exist."


async def test_cancel_ends_the_whole_group_with_term_and_then_kill(start_hub):
    live = await start_hub(settings="node.kill_grace = 0.5")
    id = await live.shell(
        "trap 'echo tidied; exit 9' TERM; (trap '' TERM; echo $BASHPID ready; exec sleep 300) & wait"
    )
    await live.printed(id, "ready")
    job = await live.call("job.cancel", id=id)
    stubborn, _, last = (await live.log_of(id)).split()
    assert (job["state"], job["error"], last) == ("cancelled", "Cancelled by admin.", "tidied")
    await eventually(lambda: is_gone(int(stubborn)))


async def test_a_time_limit_fails_the_attempt_and_a_retry_follows(live_on_each):
    live = live_on_each
    script = '[ "$TOCKWORK_ATTEMPT" = 2 ] || sleep 300'
    job = await live.run("shell", {"script": script}, timeout=1, retries=1, retry_delay=0)
    first, second = (await live.call("job.get", id=job["id"]))["attempts"]
    assert (first["state"], second["state"], job["error"]) == ("failed", "succeeded", None)
    assert first["error"] == "Timed out: it ran past its limit of 1 s."


async def test_retries_back_off_and_then_run_out(live):
    id = await live.shell("echo try $TOCKWORK_ATTEMPT; false", retries=2, retry_delay=100)
    for attempt, delay in [(1, 100), (2, 200)]:

        async def waiting(attempt=attempt):
            job = await live.hub.store.read(lambda db: queries.get(db, id))
            return job.attempt == attempt and job.not_before

        assert await eventually(waiting) - live.clock() == pytest.approx(delay, abs=30)
        live.clock.step(delay)
        live.hub.store.signals.wake_all()
    job = await live.ended(id)
    assert (job["state"], job["attempt"]) == ("failed", 3)
    assert (await live.call("job.log", id=id, attempt=2))["text"] == "try 2\n"


async def test_a_job_whose_processes_vanish_is_lost_and_not_run_again(live):
    id = await live.shell("echo $PPID $$ ready; sleep 300")
    await live.printed(id, "ready")
    for group in (await live.log_of(id)).split()[:2]:
        os.killpg(int(group), signal.SIGKILL)
    job = await live.ended(id)
    assert (job["state"], job["attempt"]) == ("lost", 1)


async def test_a_late_result_from_an_earlier_attempt_changes_nothing(live_on_each, gate):
    live = live_on_each
    script = f'[ "$TOCKWORK_ATTEMPT" = 2 ] || exit 1; echo second; {gate.wait}'
    id = await live.shell(script, retries=1, retry_delay=0)
    await live.printed(id, "second")

    def report(tx):
        late = End(queries.get(tx, id)._replace(attempt=1), Outcome(Cause.FAILED))
        live.hub.jobs.finish(tx, [late])

    await live.hub.store.write(report)
    assert await live.state_of(id) == "running"


async def test_a_job_outlives_a_graceful_stop(live_on_each, gate):
    live = live_on_each
    id = await live.shell(f"echo before; {gate.wait}; echo after; exit 7")
    await live.printed(id, "before")
    await live.stop()
    gate.open()
    await live.start()
    job = await live.ended(id)
    assert (job["exit_code"], job["attempt"], await live.log_of(id)) == (7, 1, "before\nafter\n")


async def test_a_forced_stop_kills_running_jobs_and_records_that(live):
    id = await live.shell("echo $$ ready; sleep 300")
    await live.printed(id, "ready")
    await live.call("node.stop", name=live.hub.node.name, force=True)
    await live.hub.shutdown.asked.wait()
    await live.restart()
    job = await live.call("job.get", id=id)
    assert (job["state"], "forced stop" in job["error"]) == ("failed", True)
    assert is_gone(int((await live.log_of(id)).split()[0]))


@pytest.mark.parametrize(("rebooted", "state"), [(False, "succeeded"), (True, "lost")])
async def test_a_claimed_job_that_left_no_trace_runs_unless_the_machine_restarted(
    start_hub, rebooted, state
):
    live = await start_hub(settings="node.slots = 0")
    id = await live.shell("true")

    def claim(tx):
        tx.now = psutil.boot_time() - 60 if rebooted else tx.now
        live.hub.jobs.start(tx, [id], live.hub.node.name, Needs())

    await live.hub.store.write(claim)
    await live.restart()
    assert (await live.ended(id))["state"] == state


async def test_retry_queues_a_failed_job_again_and_refuses_one_that_succeeded(live, tmp_path):
    job = await live.run("shell", {"script": f"test -e {tmp_path}/mended"})
    (tmp_path / "mended").touch()
    with pytest.raises(Forbidden):
        await live.call("job.retry", id=job["id"], by=OPERATOR)
    await live.call("job.retry", id=job["id"])
    again = await live.ended(job["id"])
    assert (again["state"], again["attempt"]) == ("succeeded", 2)
    with pytest.raises(Conflict, match="nothing to retry"):
        await live.call("job.retry", id=job["id"])


async def test_a_repeated_idempotency_key_gives_the_first_result(live_on_each):
    live = live_on_each
    first = await live.call("job.submit", command="noop", idempotency_key="k")
    await live.restart()
    assert await live.call("job.submit", command="noop", idempotency_key="k") == first
    assert len((await live.call("job.list"))["items"]) == 1


async def test_submit_many_is_all_or_none(live_on_each):
    live = live_on_each
    with pytest.raises(Invalid, match=r"jobs\[1\].*script") as refusal:
        await live.call("job.submit_many", jobs=[{"command": "noop"}, {"command": "shell"}])
    assert refusal.value.field == "jobs[1].args.script"
    assert (await live.call("job.list"))["items"] == []
    specs = [{"command": "noop", "args": {"n": n}} for n in range(30)]
    ids = (await live.call("job.submit_many", jobs=specs))["ids"]
    assert [(await live.ended(id))["args"]["n"] for id in ids] == list(range(30))


async def test_lists_come_newest_first_in_pages(live_on_each):
    live = live_on_each
    specs = [{"command": "absent", "queue": "odd" if n % 2 else "even"} for n in range(1, 8)]
    await live.call("job.submit_many", jobs=specs)
    first = await live.call("job.list", queue="odd", state="queued", limit=3)
    second = await live.call("job.list", queue="odd", limit=3, cursor=first["next"])
    assert [job["id"] for job in first["items"] + second["items"]] == [7, 5, 3, 1]
    assert second["next"] is None
    with pytest.raises(Invalid, match="cursor"):
        await live.call("job.list", cursor="last")


async def test_a_wait_that_runs_out_gives_the_state_as_it_stands(live):
    job = await live.call("job.submit", command="absent")
    assert (await live.call("job.wait", id=job["id"], timeout=0.01))["state"] == "queued"
    with pytest.raises(NotFound):
        await live.call("job.wait", id=99)


async def test_arguments_that_no_process_could_take_are_refused(live):
    with pytest.raises(TooLarge):
        await live.shell("#" * 200_000)


async def test_a_task_is_a_job_type_with_its_authors_rights(live):
    job = await live.run("queue.put", {"name": "slow", "limit": 2}, by=OPERATOR)
    assert (job["state"], job["result"]["limit"]) == ("succeeded", 2)
    with pytest.raises(Forbidden):
        await live.run("job.submit", {"command": "shell", "args": {"script": "id"}}, by=OPERATOR)
    with pytest.raises(Invalid, match="cannot be a job"):
        await live.run("job.list")


@pytest.mark.parametrize("count", [1, 40])  # in a long list, the rows share the value
async def test_a_whole_number_written_with_a_point_is_stored_as_one(live_on_each, count):
    jobs = [{"command": "noop", "priority": 2.0}] * count
    ids = (await live_on_each.call("job.submit_many", jobs=jobs))["ids"]
    assert repr((await live_on_each.ended(ids[-1]))["priority"]) == "2"
