"""A secret is planted wherever an admin can store one, and then everything is asked for it.

The tasks come from the registry, so a new one is tried without a change here.
"""

import json
import re
from itertools import product

import pytest

from tests.support import plans
from tests.support.cases import on_one_hub
from tests.support.hubs import ADMIN, OPERATOR, READER
from tests.support.plans import shell, step
from tests.support.receivers import notifiers, webhook
from tests.support.waiting import eventually
from tests.support.workflows import Broadcasts, Workflow
from tockwork_cli.plans.crontab import Crontab
from tockwork_server import tables
from tockwork_server.errors import Conflict, Forbidden, Refusal
from tockwork_server.roles import Caller

SECRET = "s3cr3t"
SCRIPT = {"script": f"exit 3 # {SECRET}", "env": {"PASSWORD": SECRET}}
JOB = {"command": "shell", "args": SCRIPT}
FLOW = """#!jinja2
[scheduler]
    [[events]]
        startup handlers = false {{ PASSWORD }}
[scheduling]
    [[xtriggers]]
        met = echo({{ PASSWORD }}, succeed=True)
        unmet = echo({{ PASSWORD }}, succeed=False):PT1H
    [[graph]]
        R1 = '''
            @met => a
            @unmet => waits
            unreadable & nowhere
        '''
[runtime]
    [[a, waits]]
        script = false {{ PASSWORD }}
        [[[environment]]]
            PASSWORD = {{ PASSWORD }}
        [[[directives]]]
            --comment = {{ PASSWORD }}
    [[unreadable]]
        script = true {{ PASSWORD }}; fi
    [[nowhere]]
        platform = $(false {{ PASSWORD }})
"""


async def plant_in_jobs_and_schedules(live):
    await live.run(**JOB, notify=["hook"], idempotency_key="once")
    await live.run("job.submit", JOB)
    table = Crontab("tab", "ann", False, [])
    table.read(f"PASSWORD={SECRET}\n@yearly A={SECRET} false -p{SECRET}")
    for schedule in [*table.schedules, {"name": "it", "rule": "@yearly", **JOB}]:
        await live.call("clockwork.put", **schedule)
        await live.ended((await live.call("clockwork.fire", name=schedule["name"]))["job"])
    await live.run("clockwork.resume", {"name": "it"})
    await live.run("plan.run", {"name": "missing", "vars": {"password": SECRET}})


async def plant_in_workflows(live):
    flow = Workflow(live, "it")
    files = [{"path": "bin/a", "text": SECRET}]
    await flow.put(source=FLOW, vars={"PASSWORD": SECRET}, files=files)
    cast = Broadcasts(flow)
    await cast.put(f"err-script=true {SECRET}", f"[environment]A={SECRET}", env={"B": SECRET})
    await live.run("broadcast.cancel", {"workflow": "it", "settings": ["[environment]B"]})
    await flow.play()
    tasks = {"a": JOB, "b": {"script": SCRIPT["script"], "environment": SCRIPT["env"]}}
    in_json = Workflow(live, "in json")
    await in_json.put(definition={"graph": "a & b", "tasks": tasks})
    await in_json.play()
    assert await in_json.outcome() == "stalled"
    await flow.reaches("1/a", "failed")
    for id in "1/unreadable", "1/nowhere":
        await flow.reaches(id, "submit-failed")


async def plant_in_plans(live):
    steps = [
        shell("exit 3", "job", env={"PASSWORD": "${vars.password}"}),
        step("job.get", for_each=["${vars.password}"], go_on=True, id=10**6),
        plans.wait_for("job"),
    ]
    await live.call("plan.put", name="it", plan={"vars": {"password": SECRET}, "steps": steps})
    assert (await plans.run(live, name="it"))["state"] == "failed"
    applied = [step("clockwork.put", name="applied", rule="@yearly", **JOB)]
    await live.run("plan.apply", {"plan": {"name": "file", "steps": applied}})
    await live.call("plan.propose", plan=[shell(SCRIPT["script"])], reason="Why not")


async def calls_of(live, task):
    """The task's example, aimed in turn at everything that was planted."""
    space = task.name.partition(".")[0]
    rules = task.schema["args"].get("properties", {})

    async def listed(lister, key):
        return [each[key] for each in await plans.listed(live, lister)]

    workflows = await listed("workflow.list", "name")
    choices = {"workflow": workflows, "timeout": [0.01], "all": [True]}
    if space in ("workflow", "broadcast"):
        ids = ["1/a", "1/b", "1/waits", "1/nowhere"]
        choices |= {"name": workflows, "id": ids, "ids": [["1/*"]]}
    elif space == "clockwork":
        choices["name"] = await listed("clockwork.list", "name")
    elif space == "plan":
        choices |= {"name": ["it"], "id": await listed("plan.history", "id")}
    elif space == "job":
        choices["id"] = await listed("job.list", "id")
    example = task.schema["example"]
    required = {key: example[key] for key in task.schema["args"].get("required", ())}
    keys = [key for key in choices if key in rules]
    aimed = [dict(zip(keys, values, strict=True)) for values in product(*map(choices.get, keys))]
    needed = [{key: each[key] for key in each if key in {*required, "timeout"}} for each in aimed]
    calls = [required | each for each in (*aimed, *needed)] + [example | aimed[0]]
    return list({json.dumps(each): each for each in calls}.values())


async def ask(live, task, caller):
    """All that the task tells this caller, as text. It must not only stumble over its arguments."""
    told, was_reached = [], task.writes
    for args in await calls_of(live, task):
        try:
            told.append(await live.call(task.name, by=caller, **args))
            was_reached = True
        except Refusal as refusal:
            told.append(refusal.as_json())
            was_reached |= isinstance(refusal, Forbidden)
    assert was_reached, f"Teach calls_of some arguments for {task.name}: {told[0]}"
    return json.dumps(told, default=repr)


async def keep_an_admins_answers_in_plans(live, tasks):
    """A run stores what its steps were told, and every role may look at a run."""
    for round in tasks, ["plan.get"]:
        steps = [
            step(name, go_on=True, **args)
            for name in round
            for args in await calls_of(live, live.hub.registry.find(name))
        ]
        faulty = {fault["step"] for fault in await plans.faults_of(live, steps)}
        sound = [each for number, each in enumerate(steps, 1) if number not in faulty]
        assert SECRET in json.dumps(await plans.run(live, sound))


async def test_no_task_event_metric_or_notice_shows_an_admins_secret(start_hub):
    async with webhook() as hook:
        live = await start_hub(settings=notifiers(hook=hook.url))
        await plant_in_jobs_and_schedules(live)
        await plant_in_workflows(live)
        await plant_in_plans(live)
        tasks = [task for task in live.hub.registry if task.name != "rpc.discover"]
        looking = [task for task in tasks if not task.writes and task.role == "read"]
        showing = [task.name for task in looking if SECRET in await ask(live, task, ADMIN)]
        assert {"job.list", "clockwork.get", "plan.source", "workflow.runtime"} <= set(showing)
        await keep_an_admins_answers_in_plans(live, showing)

        lowered = Caller(ADMIN.name, "operate")  # as a chat is, with the owner's token
        with pytest.raises(Conflict) as refusal:
            await live.call("job.submit", command="noop", idempotency_key="once", by=lowered)
        assert SECRET not in json.dumps(refusal.value.as_json())

        tasks.sort(key=lambda task: (task.writes, task.name.endswith(".delete")))
        turns = [*product([READER], tasks), *product([OPERATOR], [*tasks, *looking])]
        leaks = {
            found: (caller.role, task.name)
            for caller, task in turns
            for found in re.findall(f".{{0,50}}{SECRET}", await ask(live, task, caller))
        }
        assert not leaks, json.dumps(leaks, indent=1)

        headers = {"Authorization": f"Bearer {await live.token_of(READER)}"}
        async with live.http.get("/metrics", headers=headers) as response:
            metrics = await response.text()
        emitted = await live.hub.store.read(lambda db: db.all(tables.events.select()))
        await eventually(lambda: len(hook.got) >= 4)
        assert "tockwork_slots" in metrics
        assert sum(row.span or 1 for row in emitted) > 50
        assert SECRET not in f"{metrics} {list(map(tuple, emitted))} {hook.got}".lower()


async def test_each_role_sees_the_values_that_it_could_have_stored(live):
    flow = Workflow(live)
    text = "[meta]\noperator variables = OPEN\n[scheduling]\n[[graph]]\nR1 = a\n[runtime]\n[[a]]\n"
    await flow.put(source=text + "script = true\nexecution time limit = PT1M")
    await Broadcasts(flow).put(env={"OPEN": "a", "CLOSED": "b"})
    await live.call("clockwork.put", name="tea", rule="@daily", command="noop", args={"cups": 2})
    for caller, values in {
        ADMIN: ["true", "PT1M", "a", "b"],
        OPERATOR: ["(hidden)", "PT1M", "a", "(hidden)"],
        READER: ["(hidden)", "PT1M", "(hidden)", "(hidden)"],
    }.items():
        settings = (await flow.runtime(id="1/a", by=caller))["settings"]
        assert [each["value"] for each in settings.values()] == values
        tea = await live.call("clockwork.get", name="tea", by=caller)
        assert (tea["args"], "hidden" in tea) == ({"cups": 2}, False)


@on_one_hub(
    "script",
    [
        f"echo before\nPASSWORD={SECRET} dump (",
        f"printf before; eval 'dump {SECRET} ('",
        f"echo before; PASSWORD={SECRET} sh -c 'kill -9 $$'; exit 1",
        f"echo before; A={SECRET} true | B={SECRET} sh -c 'kill -9 $$'; exit 1",
    ],
)
async def test_code_that_bash_quotes_in_a_log_is_for_admins_alone(live, script):
    id = (await live.run("shell", {"script": script}))["id"]
    whole = (await live.call("job.log", id=id))["text"]
    shown = (await live.call("job.log", id=id, by=READER))["text"]
    assert (SECRET in whole, SECRET in shown) == (True, False)
    assert (shown[:12], len(shown)) == (whole[:12], len(whole))
    within = whole.rindex(SECRET)
    part = await live.call("job.log", id=id, offset=within, by=OPERATOR)
    assert part["text"] == shown[within:]


async def test_settings_in_results_that_the_first_release_stored_are_for_admins_alone(live):
    cast = {"point": "*", "namespace": "root", "setting": "script", "literal": False, "by": "admin"}
    for task, result in {
        "broadcast.put": {"items": [cast | {"value": SECRET}], "changed": 1, "warnings": []},
        "workflow.runtime": {
            "settings": {"script": {"value": SECRET, "source": "a"}},
            "families": ["root"],
        },
        "workflow.source": {"source": SECRET},
    }.items():
        id = (await live.run("noop"))["id"]
        stored = tables.jobs.update().filter_by(id=id).values(command=task, result=result)
        await live.hub.store.write(lambda tx, stored=stored: tx.run(stored))
        assert (await live.call("job.get", id=id))["result"] == result
        assert SECRET not in json.dumps(await live.call("job.get", id=id, by=OPERATOR))
