"""What an assistant must know of a result, and could not tell from it."""

from collections.abc import Awaitable, Callable
from typing import Any

from tockwork.wire import Result
from tockwork_mcp.catalog import LONGEST_WAIT, Task
from tockwork_mcp.shaping import as_json, cut

CallTask = Callable[[str, dict[str, Any]], Awaitable[Result]]

_PROPOSE = 'send a call with the command shell and the args {"script": ...} through plan_propose.'


async def about(call: CallTask, task: Task, args: dict[str, Any], result: Result) -> list[str]:
    found = _on_going_on(task, args, result)
    codes = [each["code"] for each in result.get("warning_details", ())]
    if "no_worker" in codes and "command" in result:
        found.append(
            "Tell the user that nothing will run yet. Choose a job type from job_types, or "
            f"{_PROPOSE} Or {_how_to_declare(result['command'])}"
        )
    if task.name == "clockwork.put" or (task.name, args.get("command")) == ("job.submit", "notify"):
        found.append(await _on_who_is_told(call, result))
    if task.name == "job.types" and all(each["kind"] == "built-in" for each in result["items"]):
        found.append(f"The types shell and http need approval. To run any program, {_PROPOSE}")
    if (task.name, args.get("state")) == ("job.list", "failed") and "cursor" not in args:
        found += await _on_lost_jobs(call, args)
    if task.name == "plan.propose":
        found.append(
            f"Nothing has run yet. Ask the user to type `tockwork approve {result['id']}` in a "
            "terminal. plan.proposals says how it stands."
        )
    return found


def on_replacing(old: Result, args: dict[str, Any], new: Result) -> list[str]:
    """A put that reads like a new schedule may have hit a name that is in use."""
    if not old or old["finished"] or not {"rule", "command"} <= set(args):
        return []
    if (old["command"], old["args"]) == (new["command"], new["args"]):
        return []
    was = {key: old[key] for key in ("rule", "zone", "anchor", "command", "args")}
    return [
        "This replaced another schedule of that name. If the user wants both, put that one again "
        f"under a new name: {as_json(cut(was, 2000))}"
    ]


def _how_to_declare(name: str) -> str:
    return (
        f"the owner adds the lines `[job_types.{as_json(name)}]` and "
        '`argv = ["/path/to/program", "argument"]` to tockwork.toml in the base folder. '
        "The Hub takes that up at once."
    )


def _on_going_on(task: Task, args: dict[str, Any], result: Result) -> list[str]:
    if "cursor" in task.options and result.get("next"):
        return ["There is more: call again with `next` as the `cursor`."]
    if task.name == "job.log" and result["end"] - result["start"] < result["size"]:
        return [
            f"These are bytes {result['start']} to {result['end']} of {result['size']}. "
            "For others, give an `offset`: 0 for the start, then each answer's `end`."
        ]
    if args.get(task.wait_option or "") and result.get("state") in ("queued", "running"):
        again = f"{task.name.partition('.')[0]}.wait"
        return [f"It has not ended. A wait lasts at most {LONGEST_WAIT} s: {again} waits again."]
    return []


async def _on_lost_jobs(call: CallTask, args: dict[str, Any]) -> list[str]:
    """To a user, those have failed too."""
    page = await call("job.list", args | {"state": "lost"})
    names = [f"{job['id']} ({job['owner'] or job['command']})" for job in page["items"]]
    more = " and perhaps more" if page["next"] else ""
    text = f"Also lost, as when the computer went off under them: jobs {', '.join(names)}{more}."
    return [text] if names else []


async def _on_who_is_told(call: CallTask, stored: Result) -> str:
    what, chosen = "Failures go", stored.get("notify")
    if stored["command"] == "notify":
        what, chosen = "The message goes", stored["args"].get("to")
    known = [each["name"] for each in (await call("notifier.list", {"limit": 1000}))["items"]]
    if not known:
        return (
            f"{what} only to the inbox, which shows in the next chat: no notifier is set, so no alert "
            "reaches the user. If they expect one, tell them that the owner runs "
            "`tockwork notifier add NAME`, which asks for the URL of mail, Slack, ntfy or the like."
        )
    if chosen == []:
        return f"{what} only to the inbox, since the list of notifiers is empty."
    names = [chosen] if isinstance(chosen, str) else chosen or known
    return f"{what} to the inbox and to the notifiers {', '.join(names)}."
