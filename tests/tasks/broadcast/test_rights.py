"""A broadcast is no way to a shell."""

import pytest

from tests.support import plans
from tests.support.hubs import OPERATOR
from tests.support.waiting import eventually
from tests.support.workflows import Broadcasts, Workflow, source
from tockwork_server.errors import Forbidden
from tockwork_server.roles import Caller

RUNTIME = '[[a]]; script = printf %s "$X|$COPY"; [[[environment]]]; X = 1; COPY = $X'


@pytest.fixture
async def flow(live):
    flow = Workflow(live)
    await flow.put(source="[meta]\noperator variables = X, M\n" + source("a", RUNTIME))
    await flow.play(paused=True)
    return flow


@pytest.mark.parametrize("text", ["$(echo ran) `echo ran` $HOME\n'\" \\", "'; echo ran #", "~"])
async def test_an_operators_value_is_literal_text(flow, text):
    await Broadcasts(flow).put(f"[environment]X={text}", by=OPERATOR)
    await flow.play()
    assert await flow.outcome() == "completed"
    assert await flow.printed("1/a") == f"{text}|{text}"


async def test_an_operator_sets_only_what_is_listed(flow):
    cast = Broadcasts(flow)
    allowed = (
        *("execution retry delays=PT1M", "execution time limit=PT1H", "platform=my-hpc"),
        *("[directives]--memory=2GB", "[directives]--time=1-00:30", "[environment]X=[1, 2]"),
        "[environment]M=7",
    )
    refused = {
        "script=true": "Only retry delays",
        "[events]failed handlers=true": "Only retry delays",
        "work sub-directory=a": "Only retry delays",
        "[environment filter]exclude=X": "Only retry delays",
        "platform=$(true)": "plain name",
        "[directives]--wrap=true": "open directives",
        "[directives]--mem=1G --wrap=true": "plain amount",
        "[environment]COPY=1": r'"operator variables = X, M, COPY" under \[meta\]',
        "[environment]PATH=/tmp": "PATH is not open",
    }
    for setting, words in refused.items():
        with pytest.raises(Forbidden, match=words):
            await cast.put(*allowed, setting, by=OPERATOR)
    with pytest.raises(Forbidden):
        await cast.put(env={"PATH": "/tmp"}, by=OPERATOR)
    assert await cast.in_force() == []
    await cast.put(*allowed, by=OPERATOR)
    assert await cast.in_force() == [f"*/root {setting}" for setting in allowed]


async def test_an_operator_cannot_take_an_admins_script_away(flow):
    cast = Broadcasts(flow)
    await cast.put("script=true", "execution time limit=PT1H", points=["1"])
    removals = {"cancel": {"settings": ["script"], "points": ["1"]}, "clear": {}}
    for verb, args in {**removals, "expire": {"before": "2"}}.items():
        with pytest.raises(Forbidden, match="which 'admin' set"):
            await getattr(cast, verb)(**args, by=OPERATOR)
    await cast.cancel("execution time limit", points=["1"], by=OPERATOR)
    assert await cast.in_force() == ["1/root script=true"]
    last = (await cast.history(newest_first=True))["items"][0]
    assert (last["change"], last["by"]) == ("cancelled", "olga")
    await cast.put("platform=$(pick-host)")
    with pytest.raises(Forbidden, match="which 'admin' set"):
        await cast.put("platform=localhost", by=OPERATOR)


async def test_a_jobs_token_reaches_only_its_own_workflow(flow):
    with pytest.raises(Forbidden, match="its own workflow"):
        await Broadcasts(flow).put("script=true", by=Caller("other//1/a", "admin", "other"))


async def test_an_admins_script_runs_in_an_operators_workflow(live):
    flow = Workflow(live)
    await flow.put(definition={"graph": "a", "tasks": {"a": {"command": "noop"}}}, by=OPERATOR)
    await Broadcasts(flow).put("script=echo instead")
    await flow.play()
    assert await flow.outcome() == "completed"
    assert await flow.printed("1/a") == "instead"


async def test_a_plan_passes_a_value_as_text_and_never_as_code(live, flow):
    def plan(**args):
        return {"vars": {"v": "$$(echo ran)"}, "steps": [plans.step("broadcast.put", **args)]}

    settings = ["[environment]X=${vars.v}"]
    (fault,) = await plans.faults_of(live, plan(workflow="flow", settings=settings))
    assert "Pass the value in env" in fault["message"]
    await plans.run(live, plan(workflow="flow", env={"X": "${vars.v}"}))
    await flow.play()
    assert await flow.outcome() == "completed"
    assert await flow.printed("1/a") == "$$(echo ran)|$$(echo ran)"


async def test_only_an_admin_lists_operator_variables(live):
    flow = Workflow(live)
    definition = {"graph": "a", "tasks": {"a": {"command": "noop"}}, "operator_variables": ["X"]}
    with pytest.raises(Forbidden, match="operator_variables"):
        await flow.put(definition=definition, by=OPERATOR)
    await flow.put(definition=definition)
    assert (await Broadcasts(flow).put(env={"X": "1"}, by=OPERATOR))["changed"]


async def test_an_operators_trigger_id_is_a_plain_word(live):
    special = "[[special tasks]]; external-trigger = a(go)"
    flow = await Workflow(live).start("a", '[[a]]; script = echo "$CYLC_EXT_TRIGGER_ID"', special)
    for id in ("a[$(true)]", "two words", "-x", "../up", "host:file", "a\n"):
        with pytest.raises(Forbidden, match="one word"):
            await flow.ext_trigger(message="go", id=id, by=OPERATOR)
    await flow.ext_trigger(message="go", id="batch-17.2", by=OPERATOR)
    await flow.ext_trigger(message="other", id="an admin's /any/text")
    assert await flow.outcome() == "completed"
    assert await flow.printed("1/a") == "batch-17.2"


async def test_a_value_does_not_reach_a_job_once_its_variable_is_off_the_list(flow):
    cast = Broadcasts(flow)
    await cast.put(env={"X": "mine"}, by=OPERATOR)
    await flow.put(source=source("a", RUNTIME))
    await flow.reload()
    await flow.play()
    assert '"operator variables = X"' in (await flow.reaches("1/a", "submit-failed"))["error"]
    await cast.cancel("[environment]X", by=OPERATOR)
    await flow.trigger("1/a")
    await flow.reaches("1/a", "succeeded")
    assert await flow.printed("1/a") == "1|1"


async def test_the_sites_handler_gets_only_plain_words_from_an_operator(live, tmp_path):
    told = tmp_path / "told"
    handler = f"printf %%s %(title)s > {told}.new && mv {told}.new {told}"
    (live.home / "global.cylc").write_text(
        f"[task events]\nhandler events = succeeded\nhandlers = {handler}\n"
    )
    flow, task = Workflow(live), {"command": "noop", "title": "--to=x; $(id) -v a-b, 1.5"}
    await flow.put(definition={"graph": "a", "tasks": {"a": task}}, by=OPERATOR)
    await flow.play()
    await eventually(told.exists)
    assert told.read_text() == "__to_x_ __id_ _v a-b, 1.5"
