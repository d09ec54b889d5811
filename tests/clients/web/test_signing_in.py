"""Signing in and out in a browser, and what a session outlives."""

import os
import pty
import re
import subprocess
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support.pages import button, field, region, rows
from tests.support.processes import TOCKWORK

REFUSED = "status of 401"


def test_the_link_of_open_works_once_and_leaves_no_secret_behind(visitor, served):
    link = served.cli("open", "--print", "--role", "operate").stdout.strip()
    page = visitor.open(link)
    expect(page.get_by_role("banner")).to_contain_text("admin (operate)")
    assert page.url == f"{served.url}/#/schedules"
    assert served.token not in link + page.evaluate("JSON.stringify(localStorage)")
    assert "code=" not in served.process.output
    (cookie,) = visitor.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Strict")

    button(page, "Sign out").click()
    expect(field(page, "Token")).to_be_visible()
    assert visitor.context.cookies() == []
    visitor.expects.append(REFUSED)
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("used up")


def test_open_starts_the_users_browser(served, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/link\n')
    browser.chmod(0o700)
    assert served.cli("open", env={"BROWSER": browser}).stdout == ""
    assert (tmp_path / "link").read_text().startswith(f"{served.url}/#code=")


def test_serve_prints_a_link_on_a_terminal(visitor, tmp_path):
    screen, terminal = pty.openpty()
    command = [TOCKWORK, "serve", "--port", "0", "--home", tmp_path / "home"]
    with (
        subprocess.Popen(command, stdout=terminal, stderr=subprocess.DEVNULL) as hub,
        os.fdopen(screen) as lines,
    ):
        os.close(terminal)
        try:
            link = next(filter(None, (re.search(r"\S+#code=\S+", line) for line in lines)))[0]
            page = visitor.open(link)
            expect(button(page, "New")).to_be_visible()
            page.close()
        finally:
            hub.terminate()


def test_a_pasted_token_signs_in_until_it_is_revoked(visitor, served, hub):
    visitor.expects.append(REFUSED)
    page = visitor.open(served.url)
    for wrong, message in {"tw_wrong": "unknown or revoked", "twö words": "no token"}.items():
        field(page, "Token").fill(wrong)
        button(page, "Sign in").click()
        expect(page.get_by_role("alert")).to_contain_text(message)
    field(page, "Token").fill(f" {hub.token.create(name='olga', role='operate')['token']} ")
    field(page, "Token").press("Enter")
    expect(page.get_by_role("banner")).to_contain_text("olga")
    hub.token.revoke(name="olga")
    expect(page.get_by_role("alert")).to_contain_text("The session has ended")


def test_the_page_recovers_from_a_restart_and_another_hub_does_not_sign_it_out(
    served, serve, visitor
):
    visitor.expects.append("net::ERR_")
    first = serve()
    first.client.clockwork.put(name="Audit", rule="0 2 1 1 *", command="noop")
    page = visitor.sign_in(first)
    visitor.sign_in(served).close()
    button(page, "New").click()
    field(page, "Name").fill("Half typ")
    expect(field(page, "On")).to_be_checked()
    first.kill()
    expect(region(page, "The Hub is unreachable")).to_be_visible()
    field(page, "On").click()
    expect(page.get_by_role("status")).to_contain_text("did not answer")
    field(page, "Name").focus()
    again = serve(args=["--port", urlsplit(first.url).port])
    again.client.clockwork.put(name="Meanwhile", rule="0 2 1 1 *", command="noop")
    expect(rows(page, "Schedules")).to_contain_text(["Audit", "Meanwhile"])
    expect(region(page, "The Hub is unreachable")).to_have_count(0)
    expect(field(page, "Name")).to_have_value("Half typ")
    expect(field(page, "Name")).to_be_focused()
    expect(page.get_by_role("status")).to_be_empty()


def test_the_policy_refuses_markup_made_from_text(page, visitor):
    visitor.expects.append("TrustedHTML")
    attempt = "() => { try { document.body.innerHTML = '<b>'; } catch ({ name }) { return name; } }"
    assert page.evaluate(attempt) == "TypeError"
