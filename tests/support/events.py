"""Workflows whose handlers write down what they were told."""

from tests.support.waiting import eventually
from tests.support.workflows import Workflow, source


def with_events(events, graph="a", runtime="", **more):
    return source(graph, runtime, **more) + f"[scheduler]; [[events]]; {events}".replace("; ", "\n")


def script(name, body):
    return {"path": f"bin/{name}", "text": f"#!/bin/bash\n{body}\n", "executable": True}


TELL = script("tell", "IFS='|'; echo \"$*\" >>told")


class Eventful(Workflow):
    """Its `bin/tell` adds its arguments to the file `told`."""

    async def begin(self, *parts, files=(), play=None, **named):
        await self.put(source=with_events(*parts, **named), files=[TELL, *files])
        self.folder = self.live.hub.home.root / (await self.play(**play or {}))["folder"]
        return self

    async def settled(self):
        async def look():
            return "owed" not in await self.get()

        await eventually(look)

    async def told(self):
        await self.settled()
        told = self.folder / "told"
        return told.read_text().splitlines() if told.exists() else []

    async def hears(self, event, times=1):
        async def look():
            found = [each for each in (await self.events())["items"] if each["event"] == event]
            return found[times - 1]["message"] if len(found) >= times else None

        return await eventually(look)
