"""Things can be found, and read."""

import re

from playwright.sync_api import expect

from tests.support.pages import CUT_OFF, button, field, go, region, rows
from tests.support.waiting import until

LONG = "prepare_the_boundary_conditions_of_the_regional_model"
ENDLESS = f"""
[scheduler]
    allow implicit tasks = True
[task parameters]
    n = 1..60
[scheduling]
    cycling mode = integer
    runahead limit = P0
    hold after cycle point = 3
    [[graph]]
        R1 = t<n>
        P1 = {LONG}
[runtime]
    [[root]]
        run mode = skip
"""


def test_tasks_are_found_by_name_and_a_filter_stays_with_its_url(page, hub):
    for name in ("endless", "other"):
        hub.workflow.put(name=name, source=ENDLESS)
    hub.workflow.play(name="endless")
    until(lambda: hub.workflow.tasks(name="endless", point="3", state="succeeded")["items"])
    go(page, "workflows/endless")
    expect(region(page, "Graph").locator("h3").first).to_have_text("Cycle 3")
    field(page, "All cycles").check()
    expect(region(page, "Graph").locator("h3").first).to_have_text("Cycle 1")
    field(page, "Search").fill("T_N5")
    expect(region(page, "Graph")).to_contain_text("1 of 10")
    field(page, "Search").press("Enter")
    expect(page.get_by_role("button", name="1/t_n51, succeeded")).to_be_in_viewport()

    page.get_by_role("link", name="Table").click()
    field(page, "Show").select_option("succeeded")
    field(page, "Search").fill("BOUNDARY")
    expect(rows(page, "Tasks")).to_have_count(3)
    page.set_viewport_size({"width": 360, "height": 740})
    page.reload()
    expect(rows(page, "Tasks")).to_have_count(3)
    assert page.locator(".table").evaluate_all(CUT_OFF) == []
    go(page, "workflows/other/table")
    expect(field(page, "Search")).to_have_value("")
    expect(field(page, "Show")).to_have_value("")


def test_a_schedule_is_found_by_its_words_and_its_history_shows_whole(page, hub):
    hub.job.submit_many(jobs=[{"command": "noop"}] * 330)
    hub.clockwork.put(name="Weekly", rule="0 2 * * 1", command="shell", args={"script": "false"})
    hub.clockwork.put(name="Other", rule="0 2 1 1 *", command="noop")
    job = hub.clockwork.fire(name="Weekly")["job"]
    hub.clockwork.backfill(name="Weekly", start="2020-01-01", end="2020-01-14")
    field(page, "Search").fill("MONDAY")
    expect(rows(page, "Schedules")).to_have_text([re.compile("Weekly")])
    rows(page, "Schedules").get_by_role("link").click()
    expect(rows(page, "Runs")).to_contain_text(["took", "took", f"#{job}"])
    assert page.locator(".table").evaluate_all(CUT_OFF) == []
    page.get_by_role("link", name="Close").click()
    expect(region(page, "Next 24 hours")).to_be_visible()
    assert page.url.endswith("#/schedules?search=MONDAY")

    go(page, "batch")
    button(page, "Next").click()
    expect(region(page, "Jobs")).to_contain_text("Page 2")
    page.reload()
    expect(region(page, "Jobs")).to_contain_text("Page 2")
    field(page, "Search").fill("weekly")
    expect(rows(page, "Jobs")).to_have_count(3)
    field(page, "Search").fill(f"#{job}")
    expect(rows(page, "Jobs")).to_have_text([re.compile(f"#{job}shell")])
    field(page, "Since").fill("2020-01-01T00:00")
    field(page, "Until").fill("2020-01-02T00:00")
    expect(page.get_by_text("No job matches")).to_be_visible()


def test_a_live_log_holds_still_while_it_is_read(page, hub, tmp_path):
    script = f"""
        seq 3000; printf '10%%\\r20%%'
        for _ in $(seq 1200); do [ -e {tmp_path}/go ] && break; sleep 0.1; done
        printf '\\r100%%\\r\\n'; seq 5001 5500
    """
    go(page, f"batch/jobs/{hub.job.submit(command='shell', args={'script': script})['id']}")
    log = page.get_by_role("log")
    expect(log).to_contain_text("3000 20%")
    log.evaluate("""log => {
        log.scrollTop = 40;
        getSelection().setBaseAndExtent(log.firstChild, 0, log.firstChild, 4);
    }""")
    (tmp_path / "go").touch()
    expect(log).to_contain_text(re.compile(r"^1002\n.*3000\n100%\n5001\n.*5500", re.DOTALL))
    assert log.evaluate("log => [log.scrollTop, String(getSelection())]") == [40, "1002"]


def test_a_tasks_log_leads_to_its_earlier_tries(page, hub):
    script = "echo try $CYLC_TASK_TRY_NUMBER; [ $CYLC_TASK_TRY_NUMBER = 2 ]"
    source = f"[scheduling]\n[[graph]]\nR1 = a\n[runtime]\n[[a]]\nscript = {script}\n"
    hub.workflow.put(name="tries", source=f"{source}execution retry delays = PT0S")
    hub.workflow.play(name="tries")
    go(page, "workflows/tries")
    page.get_by_role("button", name="1/a, succeeded").click()
    button(page, "Log").click()
    expect(page.get_by_role("log")).to_contain_text("try 2")
    button(page, "Try 1").click()
    expect(page.get_by_role("log")).to_contain_text("try 1")


def test_the_results_of_a_large_for_each_can_be_opened(page, hub):
    step = {"task": "clockwork.preview", "args": {"rule": "0 2 * * *", "count": 1000}}
    id = hub.plan.run(plan=[step | {"for_each": [1, 2, 3]}], wait=60)["id"]
    assert hub.plan.get(id=id)["steps"][0]["cut"]
    go(page, f"batch/plans/{id}")
    button(page, "Result").click()
    expect(page.get_by_role("dialog")).to_contain_text('"times"')


def test_a_click_anywhere_in_a_row_opens_it_and_keeps_the_search(page, hub):
    job = hub.job.submit(command="noop")["id"]
    go(page, f"batch?search={job}")
    rows(page, "Jobs").get_by_text("noop").click()
    expect(region(page, f"Job {job}")).to_be_visible()
    expect(field(page, "Search")).to_have_value(str(job))


def expect_uncovered(page, target):
    page.wait_for_function(
        """(target) => {
          const { x, bottom } = target.getBoundingClientRect();
          return document.elementFromPoint(x + 20, bottom - 2) === target;
        }""",
        arg=target.element_handle(),
    )


def test_the_save_bar_does_not_come_up_over_the_field_that_is_typed_in(page, hub):
    hub.clockwork.put(name="Low", rule="0 2 * * *", command="noop")
    go(page, "schedules/show/Low")
    expect(region(page, "Calendar")).to_contain_text("02:00")
    jitter = field(page, "Jitter")
    jitter.focus()
    jitter.evaluate("(low) => scrollBy(0, low.getBoundingClientRect().bottom - innerHeight + 10)")
    page.keyboard.type("7")
    expect(button(page, "Cancel")).to_be_visible()
    expect_uncovered(page, jitter)
    button(page, "Cancel").click()


def test_a_dialogs_buttons_do_not_cover_the_field_in_focus(page, hub):
    hub.workflow.put(name="low", definition={"graph": "a", "tasks": {"a": {"script": "true"}}})
    go(page, "workflows/low")
    page.set_viewport_size({"width": 375, "height": 560})
    button(page, "Play from…").click()
    for label in ("Start tasks", "Initial cycle", "Final cycle", "Stop after"):
        field(page, label).focus()
        expect_uncovered(page, field(page, label))
