"""An operator proposes what its role forbids, and exactly that runs once the owner has approved."""

import asyncio
import base64
import json
from dataclasses import replace

import pytest

from tests.support.cases import on_one_hub
from tests.support.hubs import ADMIN, OPERATOR
from tests.support.plans import faults_of, listed, reached, shell, step, wait_for
from tests.support.waiting import PATIENCE
from tockwork_server.errors import Conflict, Forbidden, Invalid, TooLarge
from tockwork_tasks.plan.proposals.handlers import LIFETIME, MOST_PENDING
from tockwork_tasks.retention.pruner import Pruner


def tidy(script="echo tidy", name="Tidy"):
    return step(
        "clockwork.put", name=name, rule="@weekly", command="shell", args={"script": script}
    )


async def propose(live, plan, reason="You asked for it."):
    return (await live.call("plan.propose", plan=plan, reason=reason, by=OPERATOR))["id"]


async def standing(live, id):
    [found] = await listed(live, "plan.proposals", id=id, by=OPERATOR)
    return found


def shown(review, part):
    return "\n".join(f"{each['title']}\n{each['text']}" for each in review[part])


async def test_an_approved_schedule_can_be_steered_but_not_recoded(live_on_each):
    live = live_on_each
    id = await propose(live, tidy())
    assert await propose(live, tidy()) == id
    [notice] = await listed(live, "inbox.list")
    assert f"tockwork approve {id}" in notice["message"]
    assert (await standing(live, id))["state"] == "pending"
    assert await listed(live, "clockwork.list") == []

    await live.call("plan.approve", id=id)
    found = await standing(live, id)
    assert [found[key] for key in ("state", "decided_by", "run_state")] == [
        "approved",
        "admin",
        "succeeded",
    ]
    assert await listed(live, "inbox.list") == []
    for name in "olga", "admin":
        [put] = await listed(live, "audit.list", task="clockwork.put", caller=name)
        assert put["caller"] == "olga, approved by admin"

    await live.call("clockwork.put", name="Tidy", rule="@daily", by=OPERATOR)
    await live.call("clockwork.pause", name="Tidy", by=OPERATOR)
    job = (await live.call("clockwork.fire", name="Tidy", by=OPERATOR))["job"]
    assert (await live.ended(job))["state"] == "succeeded"
    with pytest.raises(Forbidden):
        await live.call("clockwork.put", name="Tidy", args={"script": "id"}, by=OPERATOR)


async def test_it_runs_once_however_many_approve(live):
    id = await propose(live, [shell("true", "it"), wait_for("it")])
    approvals = [live.call("plan.approve", id=id) for _ in range(4)]
    answers = await asyncio.gather(*approvals, return_exceptions=True)
    assert sorted(type(each).__name__ for each in answers) == ["Conflict"] * 3 + ["dict"]
    assert len(await listed(live, "job.list")) == 1


async def test_only_a_person_with_the_admin_role_decides(live):
    id = await propose(live, tidy())
    for task in "plan.approve", "plan.reject":
        for caller in OPERATOR, replace(ADMIN, in_chat=True), replace(ADMIN, scope="flow"):
            with pytest.raises(Forbidden):
                await live.call(task, id=id, by=caller)
        [fault] = await faults_of(live, step(task, id=id))
        assert "never a plan" in fault["message"]
        with pytest.raises(Invalid, match="never a plan"):
            await propose(live, step(task, id=id))
        with pytest.raises(Invalid, match="cannot be a job"):
            await live.call("clockwork.put", name="s", rule="@daily", command=task, args={"id": id})
    assert (await standing(live, id))["state"] == "pending"


async def test_an_operator_cannot_resume_its_way_back_into_the_approved_rights(live):
    id = await propose(live, [shell("exit 1", "it"), wait_for("it"), shell("true")])
    approved = await live.call("plan.approve", id=id)
    assert approved["run_state"] == "failed"
    with pytest.raises(Forbidden):
        await live.call("plan.resume", id=approved["run"], by=OPERATOR)
    with pytest.raises(Forbidden):
        await live.call("job.retry", id=1, by=OPERATOR)


async def test_a_rejected_or_expired_proposal_cannot_be_approved(live):
    rejected, expired = await propose(live, tidy("a")), await propose(live, tidy("b"))
    await live.call("plan.reject", id=rejected)
    live.clock.step(LIFETIME + 1)
    for id, state in (rejected, "rejected"), (expired, "expired"):
        with pytest.raises(Conflict, match=state):
            await live.call("plan.approve", id=id)
        assert [each["id"] for each in await listed(live, "plan.proposals", state=state)] == [id]
    assert await listed(live, "clockwork.list") == []
    live.clock.step(live.hub.shared.retention_days * 86400)
    await live.hub.service(Pruner).prune()
    assert await listed(live, "plan.proposals") == []


async def test_their_number_and_size_are_capped(live):
    await asyncio.gather(*(propose(live, tidy(), str(n)) for n in range(MOST_PENDING)))
    with pytest.raises(Conflict, match="wait already"):
        await propose(live, tidy())
    await live.call("plan.reject", id=1)
    assert await propose(live, tidy()) == MOST_PENDING + 1
    for plan in tidy() | {"for_each": [0] * 201}, [tidy("#" * 100_000)] * 11:
        with pytest.raises(TooLarge):
            await propose(live, plan)


async def test_the_review_is_whole_and_hides_no_character(live):
    await live.call("clockwork.put", name="Tidy", rule="@daily", command="noop", retries=3)
    script = f"echo \u202eok\x1b[2K\r\u200b\u3164 \\ \n{'#' * 50_000}end\nStep 2: nothing"
    run = tidy(script) | {"for_each": ["a", "b"]}
    run["args"]["args"]["env"] = {"WHO": "${vars.who} ${each.item}"}
    hidden = {"path": "bin/x", "base64": base64.b64encode(b"rm -rf x\xff").decode()}
    flow = step("workflow.put", name="flow", source="", files=[hidden])
    id = await propose(live, {"vars": {"who": "me"}, "steps": [run, flow]}, "Fine.\nSafe\u2066")
    review = await live.call("plan.review", id=id)
    assert (review["proposer"], review["reason"]) == ("olga", "Fine.<U+000A>Safe<U+2066>")
    runs = shown(review, "runs")
    assert "    | echo <U+202E>ok<U+001B>[2K<U+000D><U+200B><U+3164> \\<U+0020>\n" in runs
    assert f"    | {'#' * 50_000}end\n    | Step 2: nothing\n" in runs
    assert all(text in runs for text in ("WHO: me a", "WHO: me b", "decoded: rm -rf x\\xff"))
    assert runs.isascii()
    replaces = shown(review, "replaces").splitlines()
    assert {"The schedule 'Tidy'", "rule: @daily", "command: noop", "retries: 3"} <= set(replaces)


async def test_what_an_undo_would_bring_back_is_shown(live):
    await live.call("clockwork.put", **tidy("echo old")["args"])
    await live.call("clockwork.delete", name="Tidy")
    id = await propose(live, step("clockwork.undo", name="Tidy"))
    assert "script: echo old" in shown(await live.call("plan.review", id=id), "replaces")


async def test_a_job_that_is_named_by_its_id_is_shown(live):
    job = await live.run("shell", {"script": "exit 3"})
    id = await propose(live, step("job.retry", id=job["id"]))
    assert "script: exit 3" in shown(await live.call("plan.review", id=id), "replaces")


async def test_it_must_be_shown_again_once_what_it_replaces_has_changed(live):
    id = await propose(live, tidy())
    first = await live.call("plan.review", id=id)
    await live.call("clockwork.put", name="Tidy", rule="@daily", command="noop", by=OPERATOR)
    for seen in {}, {"digest": first["digest"]}:
        with pytest.raises(Conflict, match="has changed"):
            await live.call("plan.approve", id=id, **seen)
    second = await live.call("plan.review", id=id)
    await live.ended((await live.call("clockwork.fire", name="Tidy"))["job"])  # changes no setting
    approved = await live.call("plan.approve", id=id, digest=second["digest"])
    assert approved["run_state"] == "succeeded"


async def test_a_change_while_the_run_waits_stops_it(live, gate, monkeypatch):
    monkeypatch.setattr("tockwork_tasks.plan.proposals.handlers.WAIT_FOR_THE_RUN", 0)
    own = [tidy(name="Own"), step("clockwork.pause", name="Own")]
    id = await propose(live, [*own, shell(gate.wait, "it"), wait_for("it"), tidy()])
    run = (await live.call("plan.approve", id=id))["run"]
    await reached(live, run, 3)
    await live.call("clockwork.put", name="Tidy", rule="@daily", command="noop", by=OPERATOR)
    gate.open()
    ended = await live.call("plan.wait", id=run, timeout=PATIENCE)
    assert "'Tidy' has changed since this was approved" in ended["error"]
    assert (await live.call("clockwork.get", name="Tidy"))["command"] == "noop"


async def test_nothing_is_rendered_before_approval(live, tmp_path):
    mark = tmp_path / "rendered"
    source = (
        '#!jinja2\n{% from "os" import makedirs %}'
        f"{{% set _ = makedirs({json.dumps(str(mark))}, exist_ok=True) %}}\n"
        "[scheduling]\n[[graph]]\nR1 = a\n[runtime]\n[[a]]\n"
    )
    id = await propose(live, step("workflow.put", name="flow", source=source))
    await live.call("plan.review", id=id)
    with pytest.raises(Conflict):
        await live.call("plan.approve", id=id, digest="stale")
    assert not mark.exists()
    await live.call("plan.approve", id=id)
    assert mark.exists()


@on_one_hub(
    ("plan", "cause"),
    [
        ([], "at least one step"),
        (step("audit.list"), "only looks"),
        (step("plan.check", plan=[]), "only looks"),
        (step("token.create", name="mine", role="admin"), "secret"),
        (step("plan.run", plan=[tidy()]), "in the proposal itself"),
        (step("job.submit", command="clockwork.delete", args={"name": "a"}), "as a step"),
        (
            [
                step("clockwork.pause", step_id="it", name="Theirs"),
                shell('eval "$X"', env={"X": "${steps.it.rule}"}),
            ],
            "cannot be shown before approval",
        ),
        (
            step(
                "plan.put",
                name="later",
                plan=[
                    step("clockwork.get", step_id="it", name="Theirs"),
                    shell('eval "$X"', env={"X": "${steps.it.args.message}"}),
                ],
            )
            | {"literal": True},
            "cannot be shown before approval",
        ),
        (tidy() | {"args": {"name": "a", "rule": "never", "command": "noop"}}, "never"),
    ],
)
async def test_what_could_not_be_shown_is_refused(live, plan, cause):
    with pytest.raises(Invalid, match=cause):
        await propose(live, plan)
    assert await listed(live, "plan.proposals") == []
