"""What the page shows is true."""

import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support.pages import agree, button, field, go, region, rows

FAMILY = """
[scheduling]
    [[graph]]
        R1 = a => gate => b & c
[runtime]
    [[root]]
        [[[environment]]]
            WHO = me
    [[ALL]]
    [[a, b, c]]
        inherit = ALL
    [[gate]]
        script = sleep 100
[meta]
    operator variables = WHO
"""


def test_a_page_whose_rows_are_gone_gives_way_to_the_one_before(page, hub):
    jobs = [{"command": "notify", "args": {"message": f"Note {n}."}} for n in range(51)]
    for id in hub.job.submit_many(jobs=jobs)["ids"]:
        hub.job.wait(id=id)
    go(page, "inbox")
    button(page, "Next").click()
    expect(button(page, "Acknowledge")).to_have_count(1)
    button(page, "Acknowledge").click()
    expect(button(page, "Acknowledge")).to_have_count(50)
    assert page.url.endswith("#/inbox")
    button(page, "Acknowledge all").click()
    agree(page, "Acknowledge all")
    expect(page.get_by_text("Nothing needs a look")).to_be_visible()


def test_after_a_retry_the_log_is_the_new_attempts_and_waiting_takes_no_time(page, hub, tmp_path):
    script = f"[ -e {tmp_path}/mended ] && echo good || {{ echo bad; exit 1; }}"
    id = hub.job.submit(command="shell", args={"script": script}, retries=1, retry_delay=0)["id"]
    hub.job.wait(id=id)
    go(page, f"batch/jobs/{id}")
    button(page, "Log 1").click()
    expect(region(page, "Log")).to_contain_text("failedAttempt 1 of 2")
    (tmp_path / "mended").touch()
    button(page, f"Retry job {id}").click()
    agree(page, f"Retry job {id}")
    expect(region(page, "Log")).to_contain_text("good succeededAttempt 3 of 3")

    id = hub.job.submit(command="shell", args={"script": "false"}, retries=1, retry_delay=600)["id"]
    go(page, f"batch/jobs/{id}")
    expect(region(page, f"Job {id}")).to_contain_text("Next attempt")
    expect(region(page, f"Job {id}")).not_to_contain_text("Took")
    hub.job.cancel(id=id)
    expect(region(page, f"Job {id}")).to_contain_text("cancelled")
    expect(region(page, f"Job {id}")).not_to_contain_text("Took")


def test_a_download_has_the_very_bytes_and_a_deleted_log_is_not_called_empty(page, served, hub):
    id = hub.job.submit(command="shell", args={"script": r"printf 'caf\351\0\r\n\303'"})["id"]
    hub.job.wait(id=id)
    go(page, f"batch/jobs/{id}")
    with page.expect_download() as download:
        button(page, "Download").click()
    assert download.value.path().read_bytes() == b"caf\xe9\0\r\n\xc3"
    next(served.home.glob(f"logs/*/{id}.1.log")).unlink()
    page.reload()
    expect(page.get_by_role("log")).to_contain_text("There is no log. It was deleted")


def test_a_family_and_a_tasks_menu_claim_no_more_than_has_happened(visitor, served, hub):
    hub.workflow.put(name="family", source=FAMILY)
    page = visitor.sign_in(served, hub.token.create(name="olga", role="operate")["token"])
    hub.workflow.play(name="family")
    go(page, "workflows/family")
    page.get_by_role("button", name="1/a, succeeded").click()
    expect(page.get_by_role("dialog")).to_contain_text("succeeded")
    expect(button(page, "Hold")).to_be_disabled()
    button(page, "Edit Runtime").click()
    who = field(page, "[environment]WHO")
    who.fill("$USER")
    expect(who).to_have_accessible_description(re.compile("Exact text"))
    page.keyboard.press("Escape")
    agree(page, "Discard")
    button(page, "Fold ALL").click()
    expect(page.get_by_role("button", name="1/ALL, partly done")).to_contain_text("1/3")
    page.get_by_role("button", name="1/gate, running").click()
    button(page, "Kill").click()
    agree(page, "Kill")
    expect(page.get_by_role("status")).to_contain_text("Asked the job of 1/gate to end")


def test_the_editor_and_the_timeline_show_only_what_will_happen(page, hub):
    hub.clockwork.put(name="Audit", rule="0 2 * * *", zone="UTC", command="noop")
    hub.clockwork.pause(name="Audit", until="2099-01-01T02:00")
    go(page, "schedules/show/Audit")
    times = region(page, "Next 5 times")
    expect(times.locator("time").first).to_have_attribute("datetime", "2099-01-01T02:00:00+00:00")
    hub.clockwork.pause(name="Audit")
    expect(times).to_contain_text("None, while it is paused")
    hub.clockwork.resume(name="Audit")

    go(page, "schedules")
    expect(region(page, "Next 24 hours")).to_contain_text("Audit")
    hub.node.settings(settings={"run_schedules": False})
    expect(region(page, "Next 24 hours")).to_contain_text("Nothing will fire")
    hub.node.settings(settings={"run_schedules": None})


def test_a_used_link_says_who_is_still_signed_in(page, visitor, served):
    visitor.expects.append("status of 401")
    page.goto(f"{served.url}/#code=used")
    expect(region(page, "That link did not sign you in")).to_contain_text("with the admin role")


def test_the_page_leads_from_a_dead_node_to_its_standby(serve, visitor):
    visitor.expects.append("net::ERR_")
    first = serve()
    first.client.clockwork.put(name="Audit", rule="0 2 1 1 *", command="noop")
    name = first.client.clockwork.status()["node"]
    second = serve()
    standby = f"{name}:{urlsplit(second.url).port}"
    page = visitor.sign_in(first)
    go(page, "nodes")
    expect(region(page, standby)).to_contain_text("standby")
    first.kill()
    expect(region(page, name)).to_contain_text("not answering")
    button(region(page, "The Hub is unreachable"), f"Go to {standby}").click()
    expect(page.get_by_role("heading", name="Nodes")).to_be_visible()
    assert page.url == f"{second.url}/#/nodes"
    news = region(page, "This node has taken over")
    expect(news).to_contain_text(f"took over from {name} ({first.url}) on ")
    button(news, "Dismiss").click()
    expect(news).to_have_count(0)
    go(page, "inbox")
    expect(page.get_by_role("listitem")).to_contain_text(f"answers at {second.url}")

    go(page, "schedules")
    expect(rows(page, "Schedules")).to_contain_text("Audit")
    second.kill()
    button(page, "Sign out").click()
    expect(field(page, "Token")).to_be_visible()
    assert page.evaluate("localStorage.getItem('tockwork.session')") is None
