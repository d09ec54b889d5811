"""Mail, through a real SMTP server."""

import getpass

import pytest

from tests.support.events import Eventful
from tests.support.receivers import mailbox
from tests.support.sites import write_site
from tests.support.workflows import one_line


def use(live, box):
    addresses = "to = ops@example.org; from = hub@example.org"
    write_site(live, f"[scheduler]; [[mail]]; smtp = 127.0.0.1:{box.port}; {addresses}")


@pytest.fixture
async def box(live):
    async with mailbox() as receiver:
        use(live, receiver)
        yield receiver


async def subjects(flow, box):
    await flow.settled()
    return [mail["Subject"] for mail in box.got]


async def test_the_manuals_mail_events_and_footer(live, box):
    footer = "mail footer = http://cylc-review/taskjobs/%(owner)s/?suite=%(workflow)s"
    flow = await Eventful(live).begin(
        f"mail events = stall, abort; {footer}", "a", "[[a]]; script = false"
    )
    await flow.outcome()
    assert await subjects(flow, box) == ["[workflow stall] flow"]
    (mail,) = box.got
    assert (mail["To"], mail["From"]) == ("ops@example.org", "hub@example.org")
    lines = mail.get_content().splitlines()
    assert lines[-1] == f"http://cylc-review/taskjobs/{getpass.getuser()}/?suite=flow"
    assert "1/a failed" in mail.get_content()


async def test_a_task_has_its_own_recipients_and_no_text_becomes_a_header(live, box):
    says = one_line("cylc message -p WARNING $'é\\nBcc: x@example.org\\n.\\nQUIT'")
    to = 'to = """a@example.org, b@example.org,; Bcc: x@example.org"""'
    runtime = f"[[a]]; script = {says}; [[[events]]]; mail events = warning; [[[mail]]]; {to}"
    flow = await Eventful(live).begin("", "a", runtime)
    await flow.outcome()
    assert await subjects(flow, box) == ["[1/a/01 warning] flow"]
    (mail,) = box.got
    assert mail["To"].startswith("a@example.org, b@example.org")
    assert "Bcc" not in mail
    assert "é\nBcc: x@example.org\n.\nQUIT" in mail.get_content().replace("\r", "")


async def test_mail_waits_in_order_for_a_server_that_is_down_also_through_a_restart(live_on_each):
    async with mailbox() as gone:
        use(live_on_each, gone)
    flow = await Eventful(live_on_each).begin("mail events = startup, shutdown")
    assert await flow.outcome() == "completed"
    assert "was not reached" in await flow.hears("mail failed")
    await live_on_each.restart()
    async with mailbox(gone.port) as box:
        flow.step_clock(300)
        assert await subjects(flow, box) == ["[workflow startup] flow", "[workflow shutdown] flow"]


async def test_mail_that_is_refused_for_good_is_given_up(live, box):
    box.refusal = 550
    flow = await Eventful(live).begin("mail events = startup")
    assert (await flow.hears("mail failed")).endswith("code 550. It is given up.")
    assert await subjects(flow, box) == []


TASKS = "[[root]]; run mode = skip; [[[skip]]]; disable task event handlers = False; "
TASKS += "[[[events]]]; mail events = succeeded"


async def test_task_mail_within_the_batch_interval_goes_out_as_one(live, box):
    events = "[[mail]]; task event batch interval = PT1M"
    flow = await Eventful(live).begin(events, "a => b => c => d", TASKS, play={"paused": True})
    await flow.hold("1/d")
    await flow.play()
    await flow.reaches("1/c", "succeeded")
    await box.has(1)
    assert len(box.got) == 1
    flow.step_clock(60)
    assert await subjects(flow, box) == ["[1/a/01 succeeded] flow", "[2 tasks succeeded] flow"]
    assert "task: 1/c/01" in box.got[1].get_content()


async def test_by_default_a_flood_is_gathered_and_sent_when_the_run_ends(live, box):
    flow = await Eventful(live).begin("", "a<i>", TASKS, parameters="i = 1..14")
    await flow.outcome()
    assert (await subjects(flow, box))[10:] == ["[4 tasks succeeded] flow"]
