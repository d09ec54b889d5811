"""One pass through every page in Firefox."""

import pytest

from tests.support.plans import shell
from tests.support.waiting import until

DIALOG = "//dialog"
BREAK_THE_PAGE = "window.requestAnimationFrame = null; dispatchEvent(new Event('resize'))"


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # Marionette's
def test_every_page_works(served, hub, tmp_path, monkeypatch):
    firefox = pytest.importorskip("tests.support.firefox", reason="Marionette is only for Linux")
    hub.workflow.put(
        name="flow", source="[scheduling]\n[[graph]]\nR1 = a => b\n[runtime]\n[[a, b]]"
    )
    hub.plan.propose(plan=[shell("echo approved")], reason="Please.")
    link = served.cli("open", "--print").stdout.strip()
    with firefox.launched(tmp_path, monkeypatch) as user:
        user.driver.navigate(link)
        make_and_run_a_schedule(user)
        play_a_workflow(user)
        approve_a_proposal(user)
        for app, text in {"Batch": "Queues", "Nodes": "Slots", "Settings": "Notifiers"}.items():
            open_app(user, app)
            user.sees(text)
        user.push("Sign out")
        user.sees("Token")
        assert user.errors_of(served.url) == []
        user.driver.execute_script(BREAK_THE_PAGE, sandbox=None)
        until(lambda: user.errors_of(served.url))  # so an error would have been seen
    assert hub.clockwork.get(name="Audit")["args"] == {"script": "echo hello; exit 3"}


def open_app(user, name):
    user.push("Apps menu")
    user.driver.find_element("css selector", f"#apps a[href='#/{name.lower()}']").click()


def make_and_run_a_schedule(user):
    user.push("New")
    typed = {"Name": "Audit", "Rule": "0 2 1 1 *", "Command": "shell"}
    for label, text in (typed | {"script": "echo hello; exit 3"}).items():
        user.type(label, text)
    user.sees("02:00", "//*[@aria-label='Calendar']")
    user.push("Save")
    user.push("Run now")
    user.sees("failed", "//table[@aria-label='Runs']")
    user.push("#1")
    user.sees("hello", "//*[@role='log']")


def play_a_workflow(user):
    open_app(user, "Workflows")
    for name in "flow", "Play", "1/b, succeeded", "Run times":
        user.push(name)
    user.sees("Longest", DIALOG)
    user.push("Close", DIALOG)
    views = {"Table": "1/a", "Broadcasts": "No active", "Events": "Newest first", "Runs": "Run 1"}
    for view, text in views.items():
        user.push(view)
        user.sees(text)


def approve_a_proposal(user):
    open_app(user, "Inbox")
    user.sees("schedule.failed")
    for name in "proposal 1", "Proposal 1", "Approve":
        user.push(name)
    user.push("Approve", DIALOG)
    user.push("Run 1")
    user.sees("succeeded", "//table[@aria-label='Steps']")
