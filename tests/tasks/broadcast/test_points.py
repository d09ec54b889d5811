"""The cycle points that a broadcast takes."""

import pytest

from tests.support.cases import on_one_hub
from tests.support.workflows import Broadcasts, another_workflow
from tockwork_server.errors import Invalid


@on_one_hub("point", ["050101T0000Z", "0101T00", "T06", "T06+P1D"])
async def test_a_point_without_its_whole_year_is_refused(live, point):
    flow = await another_workflow(live).start(
        {"P1D": "a"}, "", "initial cycle point = 2030", play={"paused": True}
    )
    with pytest.raises(Invalid, match="Begin with the whole year"):
        await Broadcasts(flow).put("script=true", points=[point])
    assert await Broadcasts(flow).in_force() == []
