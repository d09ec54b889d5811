"""A workflow on a live Hub."""

from itertools import count

from tests.support.waiting import PATIENCE, eventually

_NUMBERS = count(1)


def source(graph, runtime="", scheduling="", parameters=""):
    """`; ` ends a line. A graph is a string for R1, or strings by recurrence."""
    graphs = graph if isinstance(graph, dict) else {"R1": graph}
    strings = "".join(f'{key} = """{text}; """; ' for key, text in graphs.items())
    return (
        f"[scheduler]; allow implicit tasks = True; [task parameters]; {parameters}; "
        f"[scheduling]; {scheduling}; [[graph]]; {strings}[runtime]; {runtime}; "
    ).replace("; ", "\n")


def one_line(script):
    return script.replace("; ", ";")


def cycles(last=None, more=""):
    final = f"final cycle point = {last}; " if last else ""
    return f"cycling mode = integer; initial cycle point = 1; {final}{more}"


class Workflow:
    """Any task of `workflow.*` is a method, which needs no name."""

    def __init__(self, live, name="flow"):
        self.live, self.name = live, name

    def __getattr__(self, verb):
        async def call(*ids, **args):
            args |= {"ids": ids} if ids else {}
            return await self.live.call(f"workflow.{verb}", name=self.name, **args)

        return call

    async def start(self, *parts, files=(), play=None, **named):
        await self.put(source=source(*parts, **named), files=files)
        await self.play(**play or {})
        return self

    async def outcome(self):
        return (await self.wait(timeout=PATIENCE))["state"]

    async def instances(self, **args):
        return {task["id"]: task for task in (await self.tasks(limit=1000, **args))["items"]}

    async def states(self, **args):
        return {id: task["state"] for id, task in (await self.instances(**args)).items()}

    async def reaches(self, id, state, **more):
        """Wait for an instance to be so, and give it."""

        async def look():
            task = (await self.instances()).get(id, {})
            return task if {"state": state, **more}.items() <= task.items() else None

        return await eventually(look)

    async def printed(self, id):
        return (await self.live.log_of((await self.instances())[id]["job"])).strip()

    async def happened(self, **args):
        return [each["event"] for each in (await self.events(limit=1000, **args))["items"]]

    async def most_at_once(self, among=""):
        """The most instances, of those whose ids hold a text, between submission and end."""
        now = most = 0
        for each in (await self.events(limit=1000))["items"]:
            if each["id"] and among in each["id"]:
                now += {"submitted": 1, "succeeded": -1, "failed": -1}.get(each["event"], 0)
                most = max(most, now)
        return most

    def step_clock(self, seconds):
        self.live.clock.step(seconds)
        self.live.hub.store.signals.wake_all()


def another_workflow(live):
    """Under a name that no other has."""
    return Workflow(live, f"flow{next(_NUMBERS)}")


class Broadcasts:
    """Any task of `broadcast.*` is a method, which takes the settings first."""

    def __init__(self, flow):
        self.flow = flow

    def __getattr__(self, verb):
        async def call(*settings, **args):
            args |= {"settings": list(settings)} if settings else {}
            return await self.flow.live.call(f"broadcast.{verb}", workflow=self.flow.name, **args)

        return call

    async def in_force(self, **args):
        items = (await self.list(**args))["items"]
        return ["{point}/{namespace} {setting}={value}".format(**each) for each in items]
