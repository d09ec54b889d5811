"""Gives the Hub's command pool the limits that global.cylc sets."""

from tockwork_server.parts import Parts
from tockwork_server.runners.command_pool import Limits
from tockwork_tasks.workflow.running import site


class CommandPoolLimits:
    def __init__(self, hub: Parts) -> None:
        self._hub = hub
        hub.commands.read_limits = self._read

    async def run(self) -> None:
        """It has no loop."""

    async def _read(self) -> Limits:
        settings = await site.read(self._hub)
        size = site.value(settings, "scheduler", "process pool size")
        return Limits(max(size, 1), site.value(settings, "scheduler", "process pool timeout"))
