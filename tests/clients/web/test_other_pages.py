"""Batch, the inbox, the nodes and Settings; and what holds for every page."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.pages import CUT_OFF, MARKUP, agree, button, field, go, region, rows
from tests.support.waiting import until


def test_a_job_that_waits_says_why_and_is_cancelled_and_retried(page, hub):
    id = hub.job.submit(command="nobody.takes.this")["id"]
    hub.job.submit(command="noop")
    go(page, "batch")
    field(page, "State").select_option("queued")
    expect(rows(page, "Jobs")).to_have_text([re.compile("nobody.takes.this")])
    page.get_by_role("link", name="Why it waits").click()
    expect(region(page, "Why a job is not running")).to_contain_text(hub.job.why(id=id)["reason"])
    button(page, "Cancel").click()
    agree(page, "Cancel the job")
    expect(region(page, f"Job {id}")).to_contain_text("cancelled")
    expect(page.get_by_text("No job matches")).to_be_visible()
    button(page, f"Retry job {id}").click()
    agree(page, f"Retry job {id}")
    expect(region(page, "Why a job is not running")).to_be_visible()


@pytest.mark.xdist_group("slurm")
def test_a_job_that_is_pending_in_slurm_says_so(slurm, serve, visitor, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/tockwork.toml").write_text(
        '[job_types.later]\nargv = ["true"]\nrunner = "slurm"\ndirectives = {"--hold" = ""}'
    )
    served = serve()
    id = served.client.job.submit(command="later")["id"]
    until(lambda: served.client.job.why(id=id)["cause"] == "pending")
    page = visitor.sign_in(served)
    go(page, f"batch/jobs/{id}")
    expect(region(page, "Why a job is not running")).to_contain_text("Slurm's queue")


def test_a_log_is_live_and_is_text_and_each_attempt_has_its_own(page, hub, tmp_path):
    script = f"""
        cd {tmp_path}
        [ -e tried ] || {{ touch tried; echo 'first try'; exit 3; }}
        seq 200; printf '\\033[31m%s\\033[0m\\n' '{MARKUP}'
        for _ in $(seq 1200); do [ -e go ] && break; sleep 0.1; done; echo 'the end'
    """
    id = hub.job.submit(command="shell", args={"script": script}, retries=1, retry_delay=0)["id"]
    go(page, f"batch/jobs/{id}")
    log = page.get_by_role("log")
    expect(log).to_contain_text(f"200 {MARKUP}")
    assert log.evaluate("log => log.scrollTop") > 0
    log.evaluate("log => new Promise(done => { log.onscrollend = done; log.scrollTop = 40; })")
    (tmp_path / "go").touch()
    expect(log).to_contain_text("the end")
    assert log.evaluate("log => log.scrollTop") == 40
    with page.expect_download() as download:
        button(page, "Download").click()
    assert download.value.path().read_text() == hub.job.log(id=id)["text"]
    expect(rows(page, "Attempts")).to_contain_text(["succeeded", "failed"])
    button(page, "Log 1").click()
    expect(log).to_have_text("first try")


def test_a_queue_shows_its_use_and_takes_a_new_limit(page, hub):
    hub.queue.put(name="heavy", limit=1)
    hub.job.submit(command="nobody.takes.that", queue="heavy")
    go(page, "batch")
    expect(region(page, "Queues")).to_contain_text("0 of 1 running · 1 queued")
    button(page, "Change the limit of heavy").click()
    field(page, "Limit").fill("4")
    field(page, "Limit").press("Enter")
    expect(region(page, "Queues")).to_contain_text("0 of 4 running")


def test_a_failed_plan_shows_its_steps_and_is_resumed(page, hub):
    steps = [{"task": "queue.list"}, {"task": "clockwork.fire", "args": {"name": "Later"}}]
    id = hub.plan.run(plan=steps, wait=60)["id"]
    go(page, "batch")
    page.get_by_role("link", name="Plan runs").click()
    page.get_by_role("link", name=f"Run {id}").click()
    expect(rows(page, "Steps")).to_contain_text(["succeeded", "No schedule is named"])
    hub.clockwork.put(name="Later", rule="0 2 1 1 *", command="noop")
    button(page, "Resume").click()
    expect(rows(page, "Steps")).to_contain_text(["succeeded", "succeeded"])


def test_a_notice_arrives_and_is_acknowledged(page, hub):
    hub.inbox.ack(all=True)
    go(page, "inbox")
    message = f"{MARKUP} call job.retry at 2030-01-01T00:00:00+00:00"
    hub.job.submit(command="notify", args={"message": message})
    notice = page.get_by_role("listitem").filter(has_text=message)
    button(notice, "Acknowledge").click()
    expect(notice).to_have_count(0)
    page.get_by_role("link", name="All", exact=True).click()
    expect(notice).to_be_visible()


def test_a_node_on_postgresql_is_set_up_and_condemned_and_restored(serve, visitor, postgres):
    served = serve(node="north", database=postgres.new_database())
    served.client.workflow.put(
        name="flow", definition={"graph": "a", "tasks": {"a": {"script": "true"}}}
    )
    served.client.workflow.play(name="flow", paused=True)
    page = visitor.sign_in(served)
    go(page, "settings")
    field(page, "Slots").fill("99999")
    button(page, "Save").click()
    expect(page.get_by_role("status")).to_contain_text("slots")
    field(page, "Slots").fill("3")
    button(page, "Save").click()
    expect(page.get_by_role("status")).to_contain_text("Saved")
    go(page, "nodes")
    expect(region(page, "north")).to_contain_text("0 of 3 in use")
    button(page, "Condemn").click()
    button(page.get_by_role("dialog"), "Condemn").click()
    go(page, "workflows/flow")
    expect(region(page, "It waits to move")).to_contain_text("'north', is condemned")
    page.go_back()
    button(page, "Restore").click()
    until(lambda: served.client.node.list()["items"][0]["condemned"] is None)


def test_a_token_is_made_and_revoked(page, hub):
    go(page, "settings")
    button(page, "New token").click()
    field(page, "Name").fill("ada")
    field(page, "Role").select_option("operate")
    button(page, "Create").click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"tw_\S{40}"))
    page.keyboard.press("Escape")
    ada = rows(page, "Tokens").filter(has_text="ada")
    expect(ada).to_contain_text("operate")
    button(ada, "Revoke").click()
    button(page.get_by_role("dialog"), "Revoke").click()
    expect(ada).to_have_count(0)


def test_the_theme_follows_the_system_unless_it_is_chosen(page):
    body, light, dark = page.locator("body"), "rgb(245, 246, 249)", "rgb(15, 17, 23)"
    expect(body).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", dark)
    go(page, "settings")
    field(page, "Theme").select_option(label="Light")
    page.reload()
    expect(body).to_have_css("background-color", light)


def test_a_job_for_later_shows_its_time_and_its_queue_gets_a_rate(page, hub):
    hub.queue.put(name="slow", limit=2)
    job = hub.job.submit(command="noop", at="in 2 days", unique="report-7", queue="slow")
    go(page, "batch")
    button(page, "Change the limit of slow").click()
    field(page, "Rate").fill("0.5")
    button(page, "Save").click()
    expect(region(page, "Queues")).to_contain_text("0 of 2 running, 0.5 a second")
    page.get_by_role("link", name=f"#{job['id']}").click()
    shown = region(page, f"Job {job['id']}")
    expect(shown).to_contain_text("Unique keyreport-7")
    expect(shown.locator(f"dd time[datetime='{job['at']}']")).to_be_visible()


@pytest.fixture(scope="module")
def places(served):
    """Each page, with a text that it shows once it is whole."""
    hub = served.client
    hub.clockwork.put(name="W" * 200, rule="0 2 1 1 *", command="noop")
    hub.job.wait(id=hub.clockwork.fire(name="W" * 200)["job"])
    hub.workflow.put(name="flow", definition={"graph": "a", "tasks": {"a": {"script": "true"}}})
    hub.workflow.play(name="flow", paused=True)
    hub.job.wait(id=hub.job.submit(command="notify", args={"message": "Look."})["id"])
    waiting = hub.job.submit(command="nobody.takes.it")["id"]
    return {
        "schedules": "WWW",
        f"schedules/show/{'W' * 200}": "manual",
        "batch": "running",
        f"batch/jobs/{waiting}": "Why a job is not running",
        "workflows": "paused",
        "workflows/flow": "Cycle 1",
        "workflows/gone": "WorkflowsThis cannot be shown",
        "inbox": "Look.",
        "inbox/proposals": "No proposals",
        "nodes": "Slots",
        "settings": "Kill grace",
    }


def test_every_page_fits_a_phone_and_names_its_controls(page, places):
    page.set_viewport_size({"width": 360, "height": 740})
    for place, text in (places | {"schedules/new": "Jitter"}).items():
        go(page, place)
        expect(page.get_by_role("main")).to_contain_text(text)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, place
        assert page.locator(".table").evaluate_all(CUT_OFF) == [], place
        unnamed = r"- (button|link|textbox|searchbox|checkbox|switch|combobox|spinbutton)(?! \")"
        assert not re.search(unnamed, page.locator("body").aria_snapshot()), place


def test_the_read_role_sees_no_controls(visitor, served, hub, places):
    page = visitor.sign_in(served, hub.token.create(name="rex", role="read")["token"])
    controls = page.get_by_role("main").locator("button:not(.box), input, select, textarea")
    names = "all => all.map(each => each.ariaLabel ?? each.labels[0]?.innerText ?? each.innerText)"
    for place, text in places.items():
        go(page, place)
        expect(page.get_by_role("main")).to_contain_text(text)
        only_look = {"Search", "State", "Command", "Queue", "Since", "Until", "Theme"}
        only_look |= {"All cycles", "Zoom in", "Zoom out", "List the job types"}
        only_look |= {"Previous month", "Next month"}
        assert set(controls.evaluate_all(names)) <= only_look, place
    go(page, "workflows/flow")
    page.get_by_role("button", name="1/a,").click()
    expect(page.locator("dialog .menu button")).to_have_text(["Log", "Run times"])
