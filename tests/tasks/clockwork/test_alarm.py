import threading
import time

from tests.support.waiting import eventually
from tockwork_tasks.clockwork.alarm import ringing


async def test_an_alarm_that_is_ended_while_it_reads_the_table_raises_nothing(monkeypatch):
    reading, raised = threading.Event(), []
    monkeypatch.setattr(threading, "excepthook", raised.append)

    def earliest():
        reading.set()
        time.sleep(0.2)
        return 0

    with ringing(earliest, time.time, lambda: None):
        await eventually(reading.is_set)
    assert raised == []
