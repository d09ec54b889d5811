"""Which global.cylc is in force."""

import pytest

from tests.support.sites import run_hosts, write_site
from tests.support.waiting import eventually
from tests.support.workflows import Workflow, source
from tockwork_server.errors import Conflict
from tockwork_tasks.workflow.running import site


async def colour_on(node):
    return (await site.read(node.hub)).tree.value("template variables", "COLOUR")


async def paint(node, colour):
    write_site(node, f"[template variables]; COLOUR = '{colour}'")
    assert await colour_on(node) == colour


async def notices(node):
    return {each["kind"]: each for each in (await node.call("inbox.list"))["items"]}


async def test_an_edit_reaches_a_node_that_has_no_file(pair):
    alpha, beta = pair
    write_site(alpha, "[template variables]; COLOUR = 'red'")
    await eventually(lambda: colour_on(beta))
    flow = Workflow(beta)
    await flow.put(source="#!jinja2\n" + source("a", "[[a]]; script = echo {{ COLOUR }}"))
    await flow.play()
    assert (await flow.outcome(), await flow.printed("1/a")) == ("completed", "red")
    assert await notices(beta) == {}


async def test_the_file_that_changed_last_wins_and_a_restart_is_no_change(pair):
    alpha, beta = pair
    await paint(alpha, "red")
    await paint(beta, "blue")
    assert "That of 'alpha' differs" in (await notices(alpha))["settings.unheeded"]["message"]
    await alpha.restart()
    assert await colour_on(alpha) == "blue"
    (beta.home / "global.cylc").unlink()
    assert await colour_on(beta) == "red"
    (alpha.home / "global.cylc").unlink()
    assert await colour_on(alpha) is None


@pytest.mark.parametrize("wrong", ["[scheduler]; [[run hosts]]; ranking = load < 5", "[broken"])
async def test_a_bad_edit_keeps_the_last_good_one_through_a_restart(live, wrong):
    await paint(live, "red")
    write_site(live, wrong)
    assert await colour_on(live) == "red"
    await live.restart()
    assert await colour_on(live) == "red"
    notice = (await notices(live))["settings.refused"]
    assert notice["count"] == 1
    assert "global.cylc, line" in notice["message"]
    assert (await Workflow(live).put(source=source("a")))["warnings"] == [notice["message"]]
    await paint(live, "blue")
    assert (await Workflow(live).put(source=source("a")))["warnings"] == []


async def test_settings_that_are_not_acted_on_are_named_to_the_owner(live):
    write_site(
        live,
        "[scheduler]; [[main loop]]; plugins = auto restart; [[[auto restart]]]; interval = PT1M; "
        "[platforms]; [[localhost]]; rsync command = rsync -v; communication method = ssh",
    )
    told = (await eventually(lambda: notices(live)))["settings.unheeded"]["message"]
    assert "rsync command. Files and logs travel" in told
    assert "communication method. The Hub reads a job's messages" in told
    assert (await Workflow(live).put(source=source("a")))["warnings"] == told.splitlines()


async def test_a_file_as_windows_saves_it_is_read(start_hub):
    live = await start_hub(node="alpha")
    text = "\ufeff[scheduler]\r\n\r\n[[run hosts]]\r\ncondemned = alpha\r\n"
    (live.home / "global.cylc").write_bytes(text.encode())
    with pytest.raises(Conflict, match=r"'alpha' is condemned in global\.cylc"):
        await Workflow(live).start("a")
    run_hosts(live, "available = localhost")
    assert (await Workflow(live).play())["node"] == "alpha"


@pytest.mark.parametrize(("own", "printed"), [("", "True"), ("UTC mode = False", "False")])
async def test_the_sites_utc_mode_holds_unless_the_workflow_has_its_own(live, own, printed):
    write_site(live, "[scheduler]; UTC mode = True")
    flow = Workflow(live)
    await flow.put(source=source("a", f"[[a]]; script = echo $CYLC_UTC; [scheduler]; {own}"))
    await flow.play()
    assert (await flow.outcome(), await flow.printed("1/a")) == ("completed", printed)
