"""kill -9 of a real Hub in the middle of a run."""

from collections import Counter

from tests.support.waiting import PATIENCE, until
from tests.support.workflows import cycles, one_line, source


def test_no_task_is_repeated_or_skipped_through_kills(serve, database, tmp_path):
    ledger = tmp_path / "ledger"
    ledger.touch()
    runtime = f"[[root]]; script = echo $CYLC_TASK_ID >>{ledger} && sleep 0.1"
    text = source({"P1": "c[-P1] => a => b<i> => c"}, runtime, cycles(6), "i = 1..3")
    hub = serve(database=database)
    hub.client.workflow.put(name="flow", source=text)
    hub.client.workflow.play(name="flow")
    for count in (3, 14):
        until(lambda count=count: len(ledger.read_text().split()) >= count)
        hub.kill()
        hub.start()
    assert hub.client.workflow.wait(name="flow", timeout=PATIENCE)["state"] == "completed"
    ran = ledger.read_text().split()
    names = ("a", "b_i1", "b_i2", "b_i3", "c")
    assert Counter(ran) == Counter(f"{point}/{name}" for point in range(1, 7) for name in names)
    assert [id[:3] for id in ran] == sorted(id[:3] for id in ran)


def test_a_message_sent_while_the_hub_is_down_arrives_once(serve, gate, tmp_path):
    sent, done = tmp_path / "sent", tmp_path / "done"
    script = f"touch {sent}.soon;{gate.wait};cylc message half;touch {sent};"
    script += gate.wait.replace(str(tmp_path / "gate"), str(done))
    runtime = f"[[a]]; script = {one_line(script)}; [[[outputs]]]; half = half"
    hub = serve()
    hub.client.workflow.put(
        name="flow", source=source("a:half => b", runtime + f"; [[b]]; script = touch {done}")
    )
    hub.client.workflow.play(name="flow")
    until((tmp_path / "sent.soon").exists)
    hub.kill()
    gate.open()
    until(sent.exists)
    hub.start()
    assert hub.client.workflow.wait(name="flow", timeout=PATIENCE)["counts"] == {"succeeded": 2}
    events = hub.client.workflow.events(name="flow", id="1/a")["items"]
    assert [each["event"] for each in events] == ["submitted", "started", "half", "succeeded"]
