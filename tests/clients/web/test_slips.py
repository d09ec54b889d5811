"""A slip of the hand does no harm."""

import pytest
from playwright.sync_api import expect

from tests.support.pages import agree, button, field, go, region, rows

SLEEPER = {"graph": "a", "tasks": {"a": {"script": "sleep 100"}}}


def double_click(page, target):
    """As a person's, whose second click comes after the page has answered the first."""
    target.hover()
    page.mouse.down()
    page.mouse.up()
    page.wait_for_timeout(300)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


@pytest.fixture
def editing(page, hub, request):
    """The name of a daily schedule whose editor is open."""
    name = request.node.name[5:30]
    hub.clockwork.put(name=name, rule="0 2 * * *", command="noop")
    go(page, f"schedules/show/{name}")
    expect(field(page, "Name")).to_have_value(name)
    return name


def test_the_second_click_of_a_double_click_does_nothing(page, hub, editing):
    double_click(page, button(page, "Run now"))
    double_click(page, button(page, "Pause"))
    expect(button(page, "Resume")).to_be_visible()

    for message in ("One.", "Two."):
        hub.job.wait(id=hub.job.submit(command="notify", args={"message": message})["id"])
    go(page, "inbox")
    expect(button(page, "Acknowledge")).to_have_count(2)
    double_click(page, button(page, "Acknowledge").first)

    hub.workflow.put(name="twice", definition=SLEEPER)
    go(page, "workflows/twice")
    double_click(page, button(page, "Play"))
    double_click(page, page.get_by_role("button", name="1/a, running"))
    button(page, "Kill").click()
    expect(page.get_by_role("dialog").get_by_role("button")).to_have_text(["", "Go back", "Kill"])
    page.keyboard.press("Escape")
    expect(button(page, "Edit Runtime")).to_be_visible()

    assert len(hub.clockwork.history(name=editing)["items"]) == 1
    assert hub.clockwork.get(name=editing)["paused"]
    assert hub.inbox.list()["unread"] == 1
    workflow = hub.workflow.get(name="twice")
    assert (workflow["state"], workflow["counts"]) == ("running", {"running": 1})
    hub.workflow.stop(name="twice", mode="kill")


def test_the_daily_switch_does_not_pause_another_rule(page, hub, editing):
    region(page, "Daily").get_by_role("switch").uncheck()
    expect(page.get_by_text("Saved like this, the schedule is paused.")).to_be_visible()
    field(page, "Rule").fill("0 2 * * 1")
    button(page, "Save").click()
    expect(page.get_by_role("status")).to_contain_text("Saved")
    stored = hub.clockwork.get(name=editing)
    assert (stored["rule"], stored["paused"]) == ("0 2 * * 1", False)


def test_an_edit_is_left_only_on_purpose_and_then_stays_away(page, served, hub, editing):
    jitter = field(page, "Jitter")
    jitter.fill("7")
    page.get_by_role("link", name="Close").click()
    agree(page, "Go back")
    expect(jitter).to_have_value("7")
    assert page.url.endswith(editing)
    page.get_by_role("link", name="Close").click()
    agree(page, "Discard")
    rows(page, "Schedules").get_by_role("link", name=editing).click()
    expect(jitter).to_have_value("0")

    jitter.fill("8")
    button(page, "Sign out").click()
    agree(page, "Go back")
    expect(jitter).to_have_value("8")
    button(page, "Sign out").click()
    agree(page, "Discard")
    field(page, "Token").fill(served.token)
    button(page, "Sign in").click()
    expect(jitter).to_have_value("0")

    jitter.fill("9")
    button(page, "Delete").click()
    agree(page, "Delete")
    expect(jitter).to_have_count(0)
    hub.clockwork.put(name=editing, rule="0 2 * * *", command="noop")
    rows(page, "Schedules").get_by_role("link", name=editing).click()
    expect(jitter).to_have_value("0")


def test_escape_asks_before_it_discards_a_script(page, hub):
    hub.workflow.put(name="typed", definition=SLEEPER)
    go(page, "workflows/typed")
    page.get_by_role("button", name="1/a,").click()
    button(page, "Edit Runtime").click()
    field(page, "script").fill("echo much work")
    for _ in range(2):
        page.keyboard.press("Escape")
        expect(button(page, "Discard")).to_be_visible()
        page.keyboard.press("Escape")
        expect(field(page, "script")).to_have_value("echo much work")
    button(page, "Cancel").click()
    agree(page, "Discard")
    expect(page.get_by_role("dialog")).to_have_count(0)
