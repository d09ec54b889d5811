"""One call of a task for an assistant: mend its arguments, make it, and shorten its result."""

import json
import time
from contextlib import suppress
from typing import Any

from tockwork.errors import Invalid, NotFound, TockworkError
from tockwork.wire import Result
from tockwork_mcp import notes, shaping
from tockwork_mcp.catalog import LOG_LINES, LONGEST_WAIT, Task
from tockwork_mcp.notes import CallTask
from tockwork_mcp.repair import Repairs


class ChatCall:
    def __init__(self, call: CallTask, began: float) -> None:
        self.repairs = Repairs()
        self.notes: list[str] = []
        self._call = call
        self._began = began

    async def run(self, task: Task, sent: dict[str, Any], offset: int | None = None) -> Result:
        if offset and (task.writes or offset < 0):
            raise Invalid("`offset` is 0 or more, for a task that only reads.", field="offset")
        stored = await self._stored_schedule(task, sent)
        await self._repair_job_args(task, sent, stored)
        if stored.get("once") and "rule" in sent and "anchor" not in sent:
            sent["anchor"] = "now"  # else a second "in 20 minutes" counts from the first
            self.repairs.made.append("rule: counted from now, not from when it was first stored.")
        args = task.defaults | sent
        if task.name == "job.log" and "offset" not in args:
            args.setdefault("tail", LOG_LINES)
        result = await self._send(task, args)
        if offset or (offset == 0 and not task.writes and not shaping.is_short(result)):
            return shaping.piece(result, offset)
        self.notes += notes.on_replacing(stored, args, result)
        result = await self._shortened(task, args, result)
        with suppress(TockworkError):  # the call itself has succeeded
            self.notes += await notes.about(self._call, task, args, result)
        return self._cut(task, result)

    async def _repair_job_args(self, task: Task, sent: dict[str, Any], stored: Result) -> None:
        """A job's `args` have the schema of its job type."""
        specs = {"args": sent} if "args" in task.options else {}
        if task.name == "job.submit_many" and isinstance(sent.get("jobs"), list):
            specs = {f"jobs[{n}].args": each for n, each in enumerate(sent["jobs"])}
        specs = {
            at: each for at, each in specs.items() if isinstance(each, dict) and "args" in each
        }
        if not specs:
            return
        types = (await self._call("job.types", {"limit": 1000}))["items"]
        schemas = {each["name"]: each["args"] for each in types}
        for place, spec in specs.items():
            command = spec.get("command") or stored.get("command")
            spec["args"] = self.repairs.of_value(spec["args"], schemas.get(str(command)), place)

    async def _stored_schedule(self, task: Task, sent: dict[str, Any]) -> Result:
        """The one that this call would change, or {}."""
        with suppress(NotFound, Invalid):
            if task.name == "clockwork.put":
                return await self._call("clockwork.get", {"name": sent.get("name")})
        return {}

    async def _send(self, task: Task, args: dict[str, Any]) -> Result:
        """Only the Hub knows whether "" is a value. A call that it refuses has changed nothing."""
        while True:
            try:
                result = await self._call(task.name, self._in_time(task, args))
            except Invalid as error:
                if error.field not in task.options or args.get(error.field) not in ("", "null"):
                    raise _with_description(task, error) from None
                self.repairs.leave_out(args, error.field)
            else:
                return dict(json.loads(shaping.as_json(result)))

    def _in_time(self, task: Task, args: dict[str, Any]) -> dict[str, Any]:
        left = max(0, LONGEST_WAIT - (time.monotonic() - self._began))
        option = task.wait_option
        if option and type(args.get(option)) in (int, float) and args[option] > left:
            return args | {option: left}
        return args

    async def _shortened(self, task: Task, args: dict[str, Any], result: Result) -> Result:
        """Ask for less until it fits, so that the cursor or offset goes on from what was shown."""
        size = next((key for key in ("limit", "max_bytes") if key in task.defaults), None)
        while size and not task.writes and args[size] > 1:
            if shaping.is_short(shaping.with_short_items(result)):
                break
            args[size] = int(min(args[size], shaping.LONGEST)) // 2
            result = await self._send(task, args)
        if task.name == "clockwork.upcoming":
            return shaping.with_few_times(result)
        return result

    def _cut(self, task: Task, result: Result) -> Result:
        shown: Result = shaping.cut(shaping.with_short_items(result))
        if shown != result:
            way = "repeat this call through task_call with `offset` 0"
            way = "use a task that reads it, and do not repeat this one" if task.writes else way
            self.notes.append(f"Long values were cut. For the whole, {way}.")
        return shown


def _with_description(task: Task, error: Invalid) -> Invalid:
    """Say also what the argument at fault is for."""
    name = (error.field or "").partition("[")[0]
    if rules := task.schema["properties"].get(name):
        return Invalid(error.message, **error.data | {"hint": f"`{name}`: {rules['description']}"})
    return error
