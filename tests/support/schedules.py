"""A Hub whose clock stands still until the test moves it, and one schedule on it."""

from datetime import datetime

from tests.support.hubs import Clock
from tests.support.waiting import eventually
from tockwork_tasks.clockwork.overdue import OverdueWatch
from tockwork_tasks.clockwork.timer import Timer

NOON = datetime.fromisoformat("2027-03-01T12:00:00+00:00").timestamp()  # a Monday


def stopped_clock():
    clock = Clock()
    clock.freeze(NOON)
    return clock


class Scheduled:
    """Times are seconds after NOON, or HH:MM:SS in what comes back."""

    def __init__(self, live, name="tick"):
        self.live = live
        self.name = name

    async def call(self, verb, **args):
        return await self.live.call(f"clockwork.{verb}", **{"name": self.name} | args)

    async def put(self, rule="* * * * *", command="noop", **args):
        return await self.call("put", rule=rule, command=command, **{"zone": "UTC"} | args)

    async def live_until(self, seconds):
        """Let time pass with the Hub awake, in steps too small to be a sleep, and then fire."""
        timer, clock = self.live.hub.service(Timer), self.live.clock
        while (left := NOON + seconds - clock()) > 0:
            clock.step(min(left, 0.5))
            timer.uptime.tick()
        await timer.fire_all_due()

    async def jump_to(self, seconds):
        """The machine sleeps until then, or its clock is set back."""
        self.live.clock.freeze(NOON + seconds)
        await self.live.hub.service(Timer).fire_all_due()

    async def off_until(self, seconds):
        await self.live.stop()
        self.live.clock.freeze(NOON + seconds)
        await self.live.start()
        await self.live.hub.service(Timer).fire_all_due()

    async def notices(self):
        """Its unread ones, oldest first, once the Hub has looked for what is overdue."""
        await self.live.hub.service(OverdueWatch).look()
        found = (await self.live.call("inbox.list", limit=1000))["items"][::-1]
        return [notice for notice in found if notice["subject"] == self.name]

    async def kinds_told(self):
        return [notice["kind"].removeprefix("schedule.") for notice in await self.notices()]

    async def runs(self):
        """Oldest first."""
        return (await self.call("history", limit=1000))["items"][::-1]

    async def outcomes(self):
        return [run["outcome"] for run in await self.runs()]

    async def settled(self):
        """The time, reason and outcome of each run, once all have ended."""

        async def look():
            return not {"waiting", "running"}.intersection(await self.outcomes())

        await eventually(look)
        return [(run["nominal"][11:19], run["reason"], run["outcome"]) for run in await self.runs()]

    async def end_job(self, index):
        """Cancel a run's job. One whose type no node offers stays busy until then."""
        await self.live.call("job.cancel", id=(await self.runs())[index]["job"])
