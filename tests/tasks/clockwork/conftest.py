import pytest

from tests.support.schedules import Scheduled, stopped_clock


@pytest.fixture
async def tick(start_hub):
    return Scheduled(await start_hub(clock=stopped_clock()))


@pytest.fixture
async def tick_on_each(start_hub, database):
    return Scheduled(await start_hub(clock=stopped_clock(), database=database))
