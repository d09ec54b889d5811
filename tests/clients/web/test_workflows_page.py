"""The Workflows page: the graph, the table, and steering."""

import random
import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.support.pages import agree, button, field, go, region, rows
from tests.support.waiting import until

LAY_OUT = """async ([graph, folded]) =>
    (await import("/page/workflows/layout.js")).layOut(graph, new Set(folded)).boxes"""
FLOW = '''
[scheduling]
    cycling mode = integer
    final cycle point = 2
    [[graph]]
        P1 = """
            pack[-P1] => mix => OVENS:succeed-all => pack
            mix => pack
        """
[runtime]
    [[root]]
        script = """
            # the "answer", if any
            echo "answer $ANSWER"
        """
        [[[environment]]]
            ANSWER = 41
            OTHER = same
    [[OVENS, mix, pack]]
    [[left, right]]
        inherit = OVENS
'''


@pytest.fixture
def show(page, hub, request):
    """Stores a workflow, opens its page, and gives its name."""

    def show(source=FLOW, **play):
        name = request.node.name[-30:].strip("_")
        hub.workflow.put(name=name, source=source)
        if play:
            hub.workflow.play(name=name, **play)
        go(page, "workflows")
        page.get_by_role("link", name=name).click()
        return name

    return show


def one_task(script):
    return f"[scheduling]\n[[graph]]\nR1 = a => b\n[runtime]\n[[b]]\n[[a]]\nscript = {script}"


def box(page, label):
    return region(page, "Graph").get_by_role("button", name=label)


def choose(page, id, entry):
    box(page, f"{id},").click()
    button(page.get_by_role("dialog"), entry).click()


def test_the_graph_is_grouped_by_cycle_folds_and_follows_the_run(page, show):
    show()
    expect(region(page, "Graph").locator("h3")).to_have_text(["Cycle 1", "Cycle 2"])
    mix, left, right, pack = (
        box(page, f"1/{name}, not reached").bounding_box()
        for name in ("mix", "left", "right", "pack")
    )
    assert mix["x"] + mix["width"] < left["x"] == right["x"] < pack["x"] - left["width"]
    assert abs(left["y"] - right["y"]) > left["height"]

    button(page, "Fold OVENS").click()
    expect(box(page, "1/left")).to_have_count(0)
    choose(page, "2/mix", "Hold")
    button(page, "Play").click()
    expect(box(page, "2/mix, waiting, held")).to_be_visible()
    box(page, "1/OVENS, succeeded, a folded family, 2/2").click()
    expect(box(page, "1/left, succeeded")).to_be_visible()
    choose(page, "2/mix", "Release")
    expect(page.get_by_role("heading", level=1)).to_contain_text("completed")
    expect(box(page, "2/pack, succeeded")).to_be_visible()
    page.get_by_role("link", name="Table").click()
    expect(rows(page, "Tasks")).to_contain_text(["succeeded"] * 8)
    page.get_by_role("link", name="Events").click()
    expect(rows(page, "Events").first).to_contain_text("shutdown")


def test_a_stall_shows_its_cause_and_a_trigger_mends_it(page, show, tmp_path):
    show(one_task(f"cat {tmp_path}/flour"), paused=False)
    stall = region(page, "Why it has stalled")
    expect(stall).to_contain_text("1/a failed")
    button(stall, "1/a").click()
    button(page, "Log").click()
    expect(page.get_by_role("log")).to_contain_text("flour")
    page.keyboard.press("Escape")
    (tmp_path / "flour").touch()
    choose(page, "1/a", "Trigger")
    expect(page.get_by_role("heading", level=1)).to_contain_text("completed")


def test_a_stalls_notice_has_buttons_that_ask_first(page, hub, show):
    name = show(one_task("false"), paused=False)
    go(page, "inbox")
    notice = page.get_by_role("listitem").filter(has_text=name)
    button(notice, "Set 1/a succeeded").click()
    expect(notice).not_to_contain_text("{")
    expect(page.get_by_role("dialog")).to_contain_text(f"1/a of {name}")
    agree(page, "Set 1/a succeeded")
    notice.get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("completed")


def test_a_workflow_is_paused_its_task_killed_and_set_and_it_is_stopped(page, hub, show):
    name = show(one_task("sleep 100"), paused=False)
    expect(box(page, "1/a, running")).to_be_visible()
    button(page, "Pause").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("paused")
    hub.workflow.put(name=name, source=one_task("sleep 99"))
    button(region(page, "A newer definition is stored"), "Reload").click()
    expect(region(page, "A newer definition is stored")).to_have_count(0)
    choose(page, "1/a", "Kill")
    agree(page, "Kill")
    expect(box(page, "1/a, failed")).to_be_visible()
    choose(page, "1/a", "Set succeeded")
    agree(page, "Set succeeded")
    expect(box(page, "1/a, succeeded")).to_be_visible()
    button(page, "Stop").click()
    button(page.get_by_role("dialog"), "Stop").click()
    until(lambda: hub.workflow.get(name=name)["state"] == "stopped")


def test_of_5000_tasks_only_those_in_view_are_drawn(page, show):
    show(
        "[scheduler]\nallow implicit tasks = True\n[task parameters]\nn = 1..5000\n"
        "[scheduling]\n[[graph]]\nR1 = start => t<n>"
    )
    expect(box(page, "1/t_n0001")).to_be_in_viewport()
    expect(box(page, "1/start")).to_be_in_viewport()
    assert page.locator(".box").count() < 100
    button(page, "Zoom out").click()
    expect(page.locator(".sheet")).to_have_css("zoom", "0.8")
    page.locator(".graph").evaluate("graph => { graph.scrollTop = graph.scrollHeight; }")
    expect(box(page, "1/t_n5000")).to_be_visible()
    assert page.locator(".box").count() < 100


def test_a_broadcast_is_made_from_a_tasks_menu_and_cancelled(page, hub, show):
    name = show(paused=True)
    choose(page, "1/mix", "Broadcast")
    expect(field(page, "Cycle")).to_have_value("1")
    field(page, "Task or family").fill("OVENS")
    send = button(page.get_by_role("dialog"), "Broadcast")
    field(page, "Settings").fill("scirpt=true")
    send.click()
    expect(page.get_by_role("dialog").get_by_role("status")).to_contain_text("scirpt")
    field(page, "Settings").fill("[environment]ANSWER=42\n\n")
    send.click()
    page.get_by_role("link", name="Broadcasts").click()
    expect(rows(page, "Broadcasts")).to_contain_text("OVENScycle 1[environment]ANSWER42")
    button(rows(page, "Broadcasts"), "Cancel").click()
    agree(page, "Cancel the broadcast")
    expect(page.get_by_text("No active broadcasts")).to_be_visible()
    assert hub.call("broadcast.list", workflow=name)["items"] == []


def test_edit_runtime_broadcasts_only_what_was_changed(page, hub, show):
    name = show(paused=True)
    hub.broadcast.put(workflow=name, env={"ANSWER": "41"}, points=["1"], namespaces=["mix"])
    choose(page, "1/mix", "Edit Runtime")
    expect(field(page, "[environment]ANSWER")).to_have_value("41")
    field(page, "[environment]OTHER").fill("different")
    field(page, "[environment]OTHER").fill("same")
    expect(button(page, "Broadcast changes")).to_be_disabled()
    field(page, "[environment]ANSWER").fill("$((42))")
    script = (
        '"true" # a quote comes first\n'
        + field(page, "script").input_value()
        + '\necho "and #1, it\'s more"'
    )
    field(page, "script").fill(script)
    button(page, "Broadcast changes").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    made = hub.call("broadcast.list", workflow=name)["items"]
    assert {
        (each["point"], each["namespace"], each["setting"]): each["value"] for each in made
    } == {
        ("1", "mix", "[environment]ANSWER"): "$((42))",
        ("1", "mix", "script"): script,
    }
    choose(page, "1/mix", "Trigger")
    choose(page, "1/mix", "Log")
    expect(page.get_by_role("log")).to_contain_text("answer $((42)) and #1, it's more")


def test_no_two_boxes_overlap_in_any_graph_however_it_is_folded(page):
    chance = random.Random(7)
    for size in (1, 2, 10, 40, 150):
        nodes = [f"{point}/t{number}" for point in (1, 2) for number in range(size)]
        edges = [sorted(chance.sample(nodes, 2), key=nodes.index) for _ in range(3 * size)]
        families = {f"t{number}": [chance.choice("ABC")] for number in range(0, size, 2)}
        for folded in ([], ["A", "B"]):  # which closes loops
            graph = {"nodes": nodes, "edges": edges, "families": families}
            boxes = page.evaluate(LAY_OUT, [graph, folded])
            assert sorted(id for each in boxes for id in each["members"]) == sorted(nodes)
            for a, b in combinations(boxes, 2):
                assert a["x"] != b["x"] or abs(a["y"] - b["y"]) > a["height"], (a, b)
            x = {each["id"]: each["x"] for each in boxes}
            assert folded or all(x[a] < x[b] for a, b in edges if a[0] == b[0])


def test_a_warm_start_is_run_again_in_part_and_its_times_are_charted(page, hub, show):
    def submits():
        return {task["id"]: task["submits"] for task in hub.workflow.tasks(name=name)["items"]}

    graph = "[scheduling]\ncycling mode = integer\nfinal cycle point = 3\n[[graph]]\n"
    name = show(graph + 'P1 = """\na[-P1] => a => b\nc\n"""\nR1/$ = z\n[runtime]\n[[a, b, c, z]]')
    hub.workflow.play(name=name, paused=True)
    hub.workflow.stop(name=name)
    expect(page.get_by_role("heading", level=1)).to_contain_text("stopped")
    button(page, "Play from…").click()
    field(page, "Start cycle").fill("2")
    button(page, "Begin a new run").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("completed")
    expect(page.get_by_role("main")).to_contain_text("run 2 · from 2")
    before = submits()
    assert before == dict.fromkeys(["2/a", "2/b", "2/c", "3/a", "3/b", "3/c", "3/z"], 1)

    field(page, "All cycles").check()
    button(page, "2/a, succeeded").click()
    button(page, "Re-run from here").click()
    marked = page.get_by_role("button", name="would run again")
    expect(marked).to_have_text(["a", "b", "a", "b"])
    assert submits() == before
    button(region(page, "Re-run from 2/a?"), "Re-run").click()
    expect(marked).to_have_count(0)
    assert hub.workflow.wait(name=name, timeout=20)["state"] == "completed"
    assert submits() == before | dict.fromkeys(["2/a", "2/b", "3/a", "3/b"], 2)

    button(page, "3/a, succeeded").click()
    button(page, "Run times").click()
    bars = field(page, "Run time in each cycle").get_by_role("listitem")
    expect(bars).to_have_count(2)
    expect(bars.first).to_have_attribute("title", re.compile(r"2: succeeded, [\d.]+ m?s"))
