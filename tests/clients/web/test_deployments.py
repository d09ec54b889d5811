"""The page of a Hub on PostgreSQL, with Slurm, and over TLS."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support import clusters
from tests.support.certificates import TLS, certify
from tests.support.pages import Visitor, agree, button, field, go, region, rows
from tests.support.waiting import until

HELD = (
    '[job_types.held]\nargv = ["echo", "begun"]\nrunner = "slurm"\ndirectives = { "--hold" = "" }'
)


def test_a_node_that_dies_is_shown_down_and_its_job_is_given_up(postgres, serve, visitor, gate):
    database = postgres.new_database()
    alpha, beta = clusters.start_nodes(serve, database, alpha="", beta="lease = 3")
    id, _ = clusters.begun(beta, gate.wait, node="beta")
    page = visitor.sign_in(alpha)
    go(page, "nodes")
    expect(region(page, "beta")).to_contain_text("1 of")
    beta.kill()
    expect(region(page, "beta").locator(".badge")).to_have_text("down")
    expect(region(page, "alpha")).to_contain_text("fires schedules")
    go(page, f"batch/jobs/{id}")
    expect(region(page, "Why a job is not running")).to_contain_text("beta")
    page.go_back()
    button(region(page, "beta"), "Forget").click()
    agree(page, "Forget")
    expect(region(page, "beta")).to_have_count(0)
    go(page, "batch")
    expect(rows(page, "Jobs")).to_contain_text("lost")


@pytest.mark.xdist_group("slurm")
def test_a_job_that_slurm_holds_is_pending_and_says_why(slurm, serve, visitor):
    hub = serve(settings=HELD)
    id = hub.client.job.submit(command="held")["id"]
    page = visitor.sign_in(hub)
    go(page, "batch")
    expect(rows(page, "Jobs")).to_contain_text("pending")
    page.get_by_role("link", name="Why it waits").click()
    expect(region(page, "Why a job is not running")).to_contain_text("JobHeldUser")
    expect(region(page, f"Job {id}")).not_to_contain_text("Took")
    slurm("scontrol", "release", until(lambda: slurm("squeue", "-h", "-tpending", "-o%i")))
    expect(region(page, f"Job {id}")).to_contain_text("succeeded")
    expect(page.get_by_role("log")).to_contain_text("begun")


def test_signing_in_over_tls_gives_a_secure_cookie_and_live_updates(window, serve, tmp_path):
    certify(tmp_path / "home")
    hub = serve(settings=TLS)
    with closing(window.context.browser.new_context(ignore_https_errors=True)) as context:
        visitor = Visitor(context.new_page())
        code = hub.cli("open", "--print").stdout.strip().partition("#")[2]
        page = visitor.open(f"{hub.url}/#{code}")
        expect(page.get_by_text("No schedules yet")).to_be_visible()
        assert page.url.startswith("https://")
        hub.client.clockwork.put(name="Audit", rule="0 2 1 1 *", command="noop")
        expect(rows(page, "Schedules")).to_contain_text("Audit")
        button(page, "Sign out").click()
        field(page, "Token").fill(hub.token)
        field(page, "Token").press("Enter")
        expect(rows(page, "Schedules")).to_contain_text("Audit")
        assert [cookie["secure"] for cookie in context.cookies()] == [True]
    assert visitor.complaints() == []
