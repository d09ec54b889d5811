"""Troubles that are mended by the buttons which the page draws from the Hub's actions."""

from datetime import datetime, timedelta

from playwright.sync_api import expect

from tests.support.pages import agree, button, go, region, rows
from tests.support.plans import shell, wait_for
from tests.support.waiting import until


def push(page, within, label):
    button(within, label).click()
    agree(page, label)


def test_the_runs_of_an_earlier_outage_are_made_up_from_their_row(page, hub):
    def runs(**wanted):
        items = hub.clockwork.history(name="Beat")["items"]
        return [run for run in items if wanted.items() <= run.items()]

    def second():
        return hub.clockwork.status()["now"]

    hub.clockwork.put(name="Beat", rule="* * * * * *", command="noop", missed="none")
    for outages in (1, 2):
        hub.node.settings(settings={"run_schedules": False})
        for _ in range(2):
            until(lambda began=second(): second() != began)  # noqa: B008
        hub.node.settings(settings={"run_schedules": True})
        until(lambda outages=outages: len(runs(outcome="dropped")) >= outages)
    hub.clockwork.pause(name="Beat")
    first = runs(outcome="dropped")[-1]
    go(page, "schedules/show/Beat")
    dropped = rows(page, "Runs").filter(has_text="dropped").last
    push(page, dropped, first["actions"][0]["label"])
    until(lambda: runs(reason="backfill", outcome="succeeded", nominal=first["nominal"]))


def test_two_actions_with_the_same_label_have_a_button_each(page, hub):
    def now():
        return datetime.fromisoformat(hub.clockwork.status()["now"])

    def backfills():
        actions = hub.clockwork.why(name="Twice")["actions"]
        return [action["label"] for action in actions if action["task"] == "clockwork.backfill"]

    for outages in (1, 2):
        hub.node.settings(settings={"run_schedules": False})
        due = now() + timedelta(seconds=2)
        hub.clockwork.put(name="Twice", rule=f"{due:%S %M} * * * *", command="noop", missed="none")
        until(lambda due=due: now() > due)
        hub.node.settings(settings={"run_schedules": True})
        until(lambda outages=outages: len(backfills()) == outages)
    go(page, "schedules/show/Twice")
    expect(button(region(page, "How it stands"), "Backfill 1 run")).to_have_count(2)


def test_a_scheduled_plan_is_followed_to_its_output_and_resumed(page, hub, tmp_path):
    steps = [shell(f"cat {tmp_path}/flour", "bake"), wait_for("bake")]
    hub.clockwork.put(name="Bread", rule="0 2 1 1 *", command="plan.run", args={"plan": steps})
    job = hub.job.wait(id=hub.clockwork.fire(name="Bread")["job"])
    run, baking = job["result"]["id"], job["id"] + 1
    go(page, "schedules/show/Bread")
    standing = region(page, "How it stands")
    expect(button(standing, "Start over, repeating 1 finished step")).to_be_visible()
    standing.get_by_role("link", name=f"Show run {run} of the plan").click()
    button(page, "Resume").click()
    expect(page.get_by_role("status")).to_contain_text("Retry that job first")
    rows(page, "Steps").first.get_by_role("link").click()
    expect(page.get_by_role("log")).to_contain_text("flour: No such file")
    (tmp_path / "flour").touch()
    push(page, region(page, "How it ended"), f"Retry job {baking}")
    region(page, f"Job {baking}").get_by_role("link", name=f"Run {run}", exact=True).click()
    region(page, f"Plan run {run}").get_by_role("link", name=f"#{job['id']}").click()
    push(page, region(page, f"Job {job['id']}"), f"Resume run {run}")
    expect(region(page, f"Job {job['id']}")).to_contain_text("succeeded")


def test_playing_again_asks_first_and_the_earlier_run_can_be_opened(page, hub):
    script = "echo in $CYLC_WORKFLOW_RUN_DIR"
    hub.workflow.put(name="loaf", definition={"graph": "a", "tasks": {"a": {"script": script}}})
    hub.workflow.play(name="loaf")
    hub.workflow.wait(name="loaf")
    [task] = hub.workflow.tasks(name="loaf")["items"]
    go(page, "workflows/loaf/runs")
    push(page, page, "Play again")
    expect(rows(page, "Runs")).to_have_count(2)
    page.get_by_role("link", name="Run 1").click()
    rows(page, "Tasks").get_by_role("link").click()
    expect(region(page, f"Job {task['job']}")).to_be_visible()
