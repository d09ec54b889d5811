"""The Schedules page, step by step as a user takes it."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.pages import MARKUP, agree, button, field, go, region, rows
from tests.support.waiting import until


@pytest.fixture(autouse=True)
def _no_schedules(hub):
    for schedule in list(hub.items("clockwork.list")):
        hub.clockwork.delete(name=schedule["name"])


def select(page, hub, name="Audit", **given):
    hub.clockwork.put(name=name, **{"rule": "0 2 1 1 *", "command": "noop"} | given)
    page.get_by_role("table").get_by_role("link", name=name, exact=True).click()
    expect(field(page, "Name")).to_have_value(name)


def save(page):
    button(page, "Save").click()
    expect(page.get_by_role("status")).to_contain_text("Saved")


def test_a_first_schedule_is_made_from_the_apps_menu(page, hub):
    go(page, "nodes")
    button(page, "Apps menu").click()
    page.get_by_role("navigation", name="Apps").get_by_role("link", name="Schedules").click()
    expect(page.get_by_text("No schedules yet")).to_be_visible()
    button(page, "New").click()
    field(page, "Name").fill("Nightly audit")
    expect(field(page, "Zone")).to_have_value(hub.clockwork.status()["zone"])
    field(page, "Zone").fill("Asia/Tokyo")
    expect(page.locator("datalist option[value=notify]")).to_be_attached()
    field(page, "Command").fill("noop")
    field(page, "Arguments").fill('{"id": 12345678901234567891}')
    times = region(page, "Next 5 times").get_by_role("listitem")
    field(page, "Rule").press_sequentially("every(2).days.at(06:30)")
    expect(times).to_contain_text(["06:30"] * 5)
    field(page, "Rule").fill("0 2 * * *")
    expect(times).to_contain_text(["02:00"] * 5)
    save(page)

    stored = hub.clockwork.get(name="Nightly audit")
    assert (stored["rule"], stored["zone"]) == ("0 2 * * *", "Asia/Tokyo")
    assert stored["args"] == {"id": 12345678901234567891}
    expect(rows(page, "Schedules")).to_contain_text(stored["words"])
    expect(rows(page, "Schedules").locator("time")).to_have_attribute("datetime", stored["next"])
    expect(region(page, "Edit schedule").get_by_label("Arguments")).to_have_value(
        re.compile("12345678901234567891")
    )


def test_save_stays_off_while_anything_is_refused(page, hub):
    hub.clockwork.put(name="Taken", rule="0 2 1 1 *", command="noop")
    button(page, "New").click()
    good = {"Name": "Free", "Rule": "0 2 * * *", "Zone": "UTC", "Jitter": "5", "Command": "shell"}
    good["Arguments"] = '{"script": "echo ${HOME}"}'
    for label, text in good.items():
        field(page, label).fill(text)
    for label, text, reason in [
        ("Rule", "0 25 * * *", r"\(hour\).*25"),
        ("Zone", "Mars/Olympus", r"\(zone\)"),
        ("Arguments", "[1]", "must be a JSON object"),
        ("Arguments", "{a: 1}", "not JSON"),
        ("Arguments", '{"scirpt": "true"}', "scirpt"),
        ("Jitter", "100000", "86,?400"),
        ("Name", "Taken", "has this name already"),
    ]:
        expect(button(page, "Save")).to_be_enabled()
        field(page, label).fill(text)
        expect(field(page, label)).to_have_accessible_description(re.compile(reason))
        expect(button(page, "Save")).to_be_disabled()
        field(page, label).fill(good[label])


def test_the_daily_card_changes_the_rule_and_follows_it(page, hub):
    select(page, hub, rule="0 2 * * *")
    daily, rule = region(page, "Daily"), field(page, "Rule")
    time, switch = field(daily, "Time"), daily.get_by_role("switch")
    expect(time).to_have_value("02:00")
    expect(switch).to_be_checked()
    time.fill("07:45")
    expect(rule).to_have_value("45 7 * * *")

    rule.fill("0 2 * * 1")
    expect(daily).to_contain_text(re.compile("Read-only.*Monday.*not one time each day"))
    expect(time).to_be_disabled()
    expect(switch).to_be_disabled()

    rule.fill("every(1).days.at(06:30)")
    expect(time).to_have_value("06:30")
    time.fill("08:00")
    switch.uncheck()
    save(page)
    stored = hub.clockwork.get(name="Audit")
    assert (stored["rule"], stored["paused"]) == ("every(1).days.at(08:00)", True)


def test_what_happens_to_late_runs_is_chosen(page, hub):
    select(page, hub)
    for label, choices in {
        "While busy": [
            "Wait for the last run",
            "Skip while busy",
            "Run in parallel",
            "Cancel the last run",
        ],
        "Missed runs": ["All missed runs", "Once", "None"],
    }.items():
        expect(field(page, label).locator("option")).to_have_text(choices)
        expect(field(page, label).locator("option:checked")).to_have_text(choices[0])
    field(page, "While busy").select_option(label="Skip while busy")
    field(page, "At most").fill("3")
    field(page, "Missed runs").select_option(label="Once")
    field(page, "Jitter").fill("30")
    save(page)
    stored = hub.clockwork.get(name="Audit")
    chosen = [stored[key] for key in ("while_busy", "missed", "at_most", "jitter")]
    assert chosen == ["skip", "once", 3, 30]


def test_a_run_in_the_history_opens_its_job(page, hub):
    select(page, hub)
    runs = rows(page, "Runs")
    for count in (1, 2):
        button(page, "Run now").click()
        expect(runs).to_contain_text(["succeeded"] * count)
    newest, oldest = (run["job"] for run in hub.clockwork.history(name="Audit")["items"])
    expect(runs).to_contain_text([f"manualsucceeded#{newest}", f"#{oldest}"])
    expect(rows(page, "Schedules")).to_contain_text("succeeded")
    expect(field(page, "Recent outcomes and durations").get_by_role("listitem")).to_have_count(2)

    runs.first.get_by_text("manual", exact=True).dblclick()
    expect(region(page, f"Job {newest}")).to_be_visible()
    expect(page.get_by_role("heading", name="Batch")).to_be_visible()
    page.go_back()
    runs.first.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(region(page, f"Job {oldest}")).to_be_visible()


def test_advice_has_times_for_people_and_buttons_for_its_calls(page, hub, tmp_path):
    select(page, hub, command="shell", args={"script": f"cat {tmp_path}/flour"})
    job = hub.clockwork.fire(name="Audit")["job"]
    standing = region(page, "How it stands")
    expect(standing).to_contain_text("Read its log, mend the cause, then retry it.")
    expect(standing.get_by_role("link")).to_have_text(f"Read the log of job {job}")
    expect(standing).to_contain_text(re.compile(r"manual run of \w{3} \d+ \w{3,4} [\d:]+ \(job"))
    (tmp_path / "flour").touch()
    button(standing, f"Retry job {job}").click()
    agree(page, f"Retry job {job}")
    expect(rows(page, "Runs")).to_contain_text("succeeded")


def test_run_now_says_when_the_run_is_skipped(page, hub):
    select(page, hub, command="nobody.takes.this", while_busy="skip")
    hub.clockwork.fire(name="Audit")
    button(page, "Run now").click()
    expect(page.get_by_role("status")).to_contain_text("Skipped")
    go(page, "nodes")
    expect(page.get_by_role("status")).to_be_empty()


def test_a_schedule_is_paused_resumed_and_deleted(page, hub):
    select(page, hub, name=f"a/b #1 100% {MARKUP}")
    on = field(page, "On")
    button(page, "Pause").click()
    expect(on).not_to_be_checked()
    button(page, "Resume").click()
    expect(on).to_be_checked()
    on.uncheck()
    expect(button(page, "Resume")).to_be_visible()
    assert hub.clockwork.list()["items"][0]["paused"]

    button(page, "Delete").click()
    button(page.get_by_role("dialog"), "Go back").click()
    expect(button(page, "Delete")).to_be_focused()
    assert hub.clockwork.list()["items"]
    button(page, "Delete").click()
    button(page.get_by_role("dialog"), "Delete").click()
    expect(page.get_by_text("No schedules yet")).to_be_visible()


def test_the_list_is_paged_and_searched_and_has_a_timeline(page, hub):
    for number in range(52):
        hub.clockwork.put(name=f"s{number:02}", rule="0 2 * * *", command="noop", paused=True)
    hub.clockwork.put(name="tick", rule="every(7).hours", command="noop")
    expect(region(page, "Next 24 hours").get_by_role("img")).to_have_accessible_name(
        "Fires 3 times"
    )
    button(page, "Next").click()
    expect(rows(page, "Schedules")).to_contain_text(["s50", "s51", "tick"])
    field(page, "Search").fill("S07")
    expect(rows(page, "Schedules")).to_have_text([re.compile("s07")])


def test_a_live_change_leaves_a_half_typed_form_alone_and_is_not_undone(page, hub):
    select(page, hub)
    arguments = field(page, "Arguments")
    arguments.press_sequentially('{"depth": }')
    arguments.press("ArrowLeft")
    top = arguments.bounding_box()["y"]
    hub.clockwork.put(name="Audit", jitter=9)
    hub.clockwork.put(name="Another", rule="0 2 1 1 *", command="noop")
    expect(field(page, "Jitter")).to_have_value("9")
    expect(rows(page, "Schedules")).to_have_count(2)
    assert arguments.bounding_box()["y"] == top
    page.keyboard.type("2")
    save(page)
    stored = hub.clockwork.get(name="Audit")
    assert (stored["args"], stored["jitter"]) == ({"depth": 2}, 9)


def test_a_flood_of_events_costs_few_fetches(page, hub):
    hub.clockwork.put(name="Audit", rule="0 2 1 1 *", command="noop")
    fetches = []
    page.on(
        "request", lambda sent: "clockwork.list" in (sent.post_data or "") and fetches.append(1)
    )
    steps = [
        {"task": "clockwork.put", "args": {"name": "Audit", "jitter": n}} for n in range(1, 300)
    ]
    last = {"task": "clockwork.pause", "args": {"name": "Audit"}}
    hub.plan.run(plan={"atomic": True, "steps": [*steps, last]})
    expect(field(page, "On")).not_to_be_checked()
    assert 0 < len(fetches) < 15


def test_the_banner_leads_to_the_switch_in_settings(page, hub):
    hub.node.settings(settings={"run_schedules": False})
    region(page, '"Run stored schedules" is off').get_by_role("link", name="Settings").click()
    field(region(page, "Schedules"), "Run stored schedules").check()
    until(lambda: hub.clockwork.status()["run_schedules"])
    page.go_back()
    expect(region(page, "Stored schedules")).to_be_visible()
    expect(page.get_by_text("is off")).to_have_count(0)


def test_a_standby_says_that_it_is_read_only_until_it_takes_over(serve, visitor):
    first = serve(node="first")
    first.client.clockwork.put(name="Audit", rule="0 2 1 1 *", command="noop")
    page = visitor.sign_in(serve(node="second"))
    expect(region(page, "This page is read-only")).to_contain_text("The node first")
    expect(rows(page, "Schedules")).to_contain_text("Audit")
    expect(button(page, "New")).to_have_count(0)
    go(page, "nodes")
    expect(region(page, "second")).to_contain_text("takes over when")
    page.go_back()
    first.stop()
    expect(button(page, "New")).to_be_visible()
    expect(region(page, "This page is read-only")).to_have_count(0)
