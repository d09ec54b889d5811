"""A schedule's calendar, its form of arguments, its options, and Skip next and Undo."""

import json
import re

from playwright.sync_api import expect

from tests.support.pages import agree, button, field, go, region, rows
from tests.support.plans import step

AUDIT = """
[notifiers.desk]
url = "desktop://"
[job_types.audit]
argv = ["echo", "{depth}", "{shelf}", "{note}"]
[job_types.audit.args]
required = ["depth"]
properties.depth = { type = "number", maximum = 9, description = "How deep." }
properties.shelf = { enum = ["top", "bottom"], default = "top" }
properties.note = { type = "string", default = "none" }
properties.tags = { type = "array" }
"""


def show(page, hub, name, **given):
    hub.clockwork.put(name=name, **{"rule": "0 2 1 1 *", "command": "noop"} | given)
    go(page, f"schedules/show/{name}")
    expect(field(page, "Name")).to_have_value(name)


def save(page):
    button(page, "Save").click()
    expect(button(page, "Cancel")).to_have_count(0)


def day(page, text):
    return region(page, "Calendar").get_by_role("listitem", name=text)


def test_the_calendar_marks_the_days_that_are_left_out(page):
    go(page, "schedules/new?side.month=2040-11")
    field(page, "Rule").fill("every weekday at 9am except 2040-12-24 except holidays in US")
    expect(day(page, "2040-11-22: left out, Thanksgiving")).to_be_visible()
    button(page, "Next month").click()
    expect(day(page, "2040-12-24: left out, excepted")).to_be_visible()
    expect(day(page, "2040-12-25: left out, Christmas Day")).to_be_visible()
    expect(day(page, "2040-12-26: 1 time")).to_have_text("2609:00")
    saturday = region(page, "Calendar").get_by_text("Sat", exact=True).bounding_box()
    assert day(page, "2040-12-01: no time").bounding_box()["x"] == saturday["x"]


def test_a_skip_a_save_and_a_delete_are_each_undone(page, hub):
    show(page, hub, "Yearly")
    first, second, *_ = hub.clockwork.get(name="Yearly")["times"]
    coming = region(page, "Next 5 times").locator("time")
    go(page, f"schedules/show/Yearly?side.month={first[:7]}")
    button(page, "Skip next").dblclick()
    expect(coming.first).to_have_attribute("datetime", second)
    expect(coming).to_have_count(5)
    expect(day(page, f"{first[:10]}: left out, skipped")).to_be_visible()
    assert hub.clockwork.get(name="Yearly")["skips"] == [first]
    field(page, "Jitter").fill("7")
    save(page)
    for what in "save", "skip":
        button(page, "Undo").click()
        agree(page, "Undo")
        expect(page.get_by_role("status")).to_contain_text(f"Took back the {what}")
    expect(field(page, "Jitter")).to_have_value("0")
    expect(coming.first).to_have_attribute("datetime", first)

    button(page, "Delete").click()
    agree(page, "Delete")
    expect(region(page, "Next 24 hours")).to_be_visible()
    button(page.get_by_role("status"), "Undo").click()
    agree(page, "Undo")
    expect(rows(page, "Schedules").filter(has_text="Yearly")).to_be_visible()


def test_a_run_that_lasts_too_long_is_overdue_and_an_applied_file_is_named(page, hub, gate):
    put = {"name": "Slow", "rule": "0 2 1 1 *", "command": "shell", "args": {"script": gate.wait}}
    hub.plan.apply(
        plan={"name": "site", "steps": [step("clockwork.put", **put) | {"literal": True}]}
    )
    go(page, "schedules/show/Slow")
    expect(region(page, 'The file "site" owns it')).to_be_visible()
    field(page, "Warn after").fill("1")
    save(page)
    button(page, "Run now").click()
    expect(rows(page, "Schedules").filter(has_text="Slow")).to_contain_text("overdue")
    gate.open()
    expect(region(page, "Slow").locator(".badge")).to_have_count(0)


def test_arguments_and_options_are_typed_into_fields_and_emptied_again(serve, visitor):
    served = serve(settings=AUDIT)
    page, hub = visitor.sign_in(served), served.client
    show(page, hub, "Audit", command="audit", args={"depth": 1, "tags": ["a"]})
    depth = field(page, "depth")
    expect(depth).to_have_accessible_description("Required. How deep.")
    for text, fault in {"deep": "must be a number", "10": "at most 9", "": "is missing"}.items():
        depth.fill(text)
        expect(depth).to_have_accessible_description(re.compile(fault))
        expect(button(page, "Save")).to_be_disabled()
    depth.press_sequentially("2.05")
    expect(button(page, "Save")).to_be_in_viewport()
    field(page, "shelf").select_option(label="bottom")
    field(page, "note").fill("007\n")
    args = {"depth": 2.05, "tags": ["a"], "shelf": "bottom", "note": "007\n"}
    numbers = {"Retries": "3", "Retry delay": "30", "Time limit": "90", "Success within": "7200"}
    for label, text in numbers.items():
        field(page, label).fill(text)
    field(page, "While busy").select_option(label="Cancel the last run")
    field(page, "Send output").select_option(label="If it has changed")
    field(page, "desk").uncheck()
    save(page)
    keys = "retries", "retry_delay", "timeout", "success_within", "notify"
    stored = hub.clockwork.get(name="Audit")
    assert [stored[key] for key in keys] == [3, 30, 90, 7200, []]
    assert (stored["args"], stored["while_busy"], stored["notify_on"]) == (
        args,
        "replace",
        "change",
    )

    field(page, "Arguments").fill(json.dumps({"depth": 4}))
    expect(depth).to_have_value("4")
    for label in numbers:
        field(page, label).fill("")
    field(page, "desk").check()
    save(page)
    stored = hub.clockwork.get(name="Audit")
    assert [stored[key] for key in keys] == [0, 2, None, None, None]
