"""What only an admin does on the page: deciding on proposals, and managing notifiers."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect

from tests.support.pages import MARKUP, agree, button, field, go, region, rows
from tests.support.plans import shell, step
from tests.support.receivers import PASSWORD


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.got.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.send_response_only(self.server.status)
        self.end_headers()


@pytest.fixture
def hook():
    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        server.got, server.status = [], 200
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.shutdown()


def test_only_what_was_read_is_approved(page, hub):
    hub.clockwork.put(name="Tidy", rule="0 2 1 1 *", command="noop")
    put = step("clockwork.put", name="Tidy", command="shell", args={"script": f"ls\u202e {MARKUP}"})
    id = hub.plan.propose(plan=[put], reason=MARKUP)["id"]
    go(page, "inbox")
    page.get_by_role("link", name=f"proposal {id}").click()
    page.get_by_role("link", name=f"Proposal {id}").click()
    review = hub.plan.review(id=id)
    for heading, part in {"It would run": "runs", "It would replace or act on": "replaces"}.items():
        expect(region(page, heading).locator("pre")).to_have_count(len(review[part]))
        texts = region(page, heading).locator("pre").all_text_contents()
        assert texts == [each["text"] for each in review[part]]
    expect(region(page, "It would run")).to_contain_text(f"ls<U+202E> {MARKUP}")

    hub.clockwork.put(name="Tidy", rule="0 3 1 1 *")
    expect(button(page, "Approve")).to_be_disabled()
    expect(region(page, "It would replace or act on")).to_contain_text("0 2 1 1 *")
    button(page, "Show it as it is now").click()
    expect(region(page, "It would replace or act on")).to_contain_text("0 3 1 1 *")
    button(page, "Approve").click()
    agree(page, "Approve")
    expect(region(page, f"Proposal {id}")).to_contain_text("succeeded")
    assert hub.clockwork.get(name="Tidy")["command"] == "shell"


def test_an_operator_sees_no_script_and_an_admin_rejects(visitor, served, hub):
    id = hub.plan.propose(plan=[shell("echo private")], reason="Please.")["id"]
    page = visitor.sign_in(served, hub.token.create(name="olga", role="operate")["token"])
    go(page, f"inbox/proposals/{id}")
    expect(region(page, f"Proposal {id}")).to_contain_text("Only the admin role sees")
    expect(region(page, f"Proposal {id}").get_by_role("button")).to_have_count(0)
    visitor.leave()
    page = visitor.sign_in(served)
    go(page, f"inbox/proposals/{id}")
    button(page, "Reject").click()
    agree(page, "Reject")
    expect(rows(page, "Proposals").first).to_contain_text("rejected")


def test_a_notifier_is_added_and_its_deliveries_show_in_the_inbox(page, served, hub, hook):
    go(page, "settings")
    button(page, "Add notifier").click()
    field(page, "Name").fill("phone")
    field(page, "URL").fill(f"pigeon://{PASSWORD}")
    button(page, "Add and test").click()
    expect(page.get_by_role("status")).to_contain_text("not a URL that Apprise can use")
    field(page, "URL").fill(f"json://127.0.0.1:{hook.server_port}/{PASSWORD}")
    button(page, "Add and test").click()
    expect(page.get_by_role("status")).to_contain_text("Sent a test to phone")
    assert "The notifier phone works." in hook.got[0]

    hook.status = 503
    button(page, "Send a test").click()
    expect(page.get_by_role("status")).to_contain_text("failed. Its server answered with HTTP")
    go(page, "inbox")
    hub.job.submit(command="notify", args={"message": "Tea."})
    notice = region(page, "Notices").get_by_role("listitem").filter(has_text="Tea.")
    expect(notice).to_contain_text("phone: pending Its server answered with HTTP status 503")
    hook.status = 200
    expect(notice).to_contain_text("phone: sent")

    go(page, "settings")
    button(region(page, "Notifiers"), "Remove").click()
    agree(page, "Remove")
    expect(region(page, "Notifiers")).to_contain_text("No notifiers")
    assert "pigeon" not in served.process.output
    assert PASSWORD not in served.process.output + str(hub.audit.list())
