import random
import time
from datetime import datetime

from tests.support.waiting import until

NAMES = ["a", "b", "c", "d"]


def test_each_nominal_time_runs_exactly_once_through_kills(serve, database, tmp_path):
    hub, ledger, chance = serve(database=database), tmp_path / "ledger", random.Random(2)
    first = {}
    for name in NAMES:
        first[name] = hub.client.clockwork.put(
            name=name,
            rule="* * * * * *",
            zone="UTC",
            command="shell",
            args={"script": f'echo "{name} $TOCKWORK_NOMINAL_TIME" >> "{ledger}"'},
            while_busy="parallel",
            at_most=1000,
        )["next"]
    for _ in range(3):
        time.sleep(1 - time.time() % 1 + chance.uniform(0, 0.02))  # aims the kill at a firing
        hub.kill()
        hub.start()
    end = time.time()

    def ended_runs(name):
        runs = list(hub.client.items("clockwork.history", name=name))[::-1]
        due = [run for run in runs if seconds(run["nominal"]) <= end]
        return len(due) < len(runs) and all(run["ended"] for run in due) and due

    expected = []
    for name in NAMES:
        runs = until(lambda name=name: ended_runs(name))
        every_second = range(seconds(first[name]), int(end) + 1)
        assert [seconds(run["nominal"]) for run in runs] == list(every_second)
        assert {run["outcome"] for run in runs} == {"succeeded"}
        expected += [f"{name} {run['nominal']}" for run in runs]
        hub.client.clockwork.pause(name=name)
    written = [line for line in ledger.read_text().splitlines() if seconds(line[2:]) <= end]
    assert sorted(written) == expected
    hub.stop()


def seconds(text):
    return int(datetime.fromisoformat(text).timestamp())
