"""Showing a check, and a run as it goes on."""

import sys
from collections import Counter
from functools import partial
from typing import Any

from tockwork.client import Client
from tockwork.wire import Result
from tockwork_cli.options import wants_json
from tockwork_cli.output import plain, print_json, print_warnings, say, tell, with_commands
from tockwork_cli.plans.files import PlanFile
from tockwork_cli.status import FAILED, REFUSED
from tockwork_cli.waiting import patiently, progress
from tockwork_tasks.plan.model import Effect, effect_of, tally

_FOR_EACH = "run for each item"


def show_check(check: Result, file: PlanFile | None) -> None:
    if file:
        check = check | {"faults": [file.explained(fault) for fault in check["faults"]]}
    if wants_json():
        print_json(check)
    else:
        for step in check["steps"]:
            tell(_line(step, "fault" if step["error"] else step["effect"] or "not checked"))
        print_warnings(check)
    for fault in check["faults"]:
        say(file.describe(fault) if file else fault["message"])
    if check["faults"]:
        say(f"{len(check['faults'])} fault(s). Nothing was changed.")
        raise SystemExit(REFUSED)
    if not wants_json():
        effects = Counter(map(_foreseen_kind, check["steps"]))
        would = ", ".join(f"{count} would be {effect}" for effect, count in effects.items())
        tell(f"The plan is sound: {would or 'it has no steps'}. Nothing was changed.")


def follow(hub: Client, id: int, *, to_the_end: bool = True) -> Result:
    """Print each step once it has ended, and return the run with all its steps."""
    steps: list[Result] = []
    warned: set[str] = set()
    with progress(f"Run {id}") as show:
        while True:
            page = {"id": id, "cursor": str(len(steps))}
            run = patiently(partial(hub.call, "plan.get", **page, limit=1))
            is_over = run["state"] != "running" or not to_the_end
            limit = 1000 if is_over else min(run["done"] - len(steps), 1000)
            if limit > 0:
                run = patiently(partial(hub.call, "plan.get", **page, limit=limit))
                steps += [_shown(step, warned) for step in run["steps"]]
                if is_over and not run["next"]:
                    return run | {"steps": steps}
            else:
                show(_progress(run))
                patiently(partial(hub.call, "plan.wait", id=id, limit=1, timeout=0.5))


def see_through(hub: Client, id: int, file: PlanFile | None = None) -> Result:
    """Follow a run to its end, and sum it up."""
    try:
        run = follow(hub, id)
    except KeyboardInterrupt:
        hub.call("plan.cancel", id=id)
        say(f"Run {id} is cancelled. To go on from there: tockwork plan resume {id}")
        raise SystemExit(FAILED) from None
    sum_up(run, file)
    return run


def sum_up(run: Result, file: PlanFile | None = None) -> None:
    if wants_json():
        print_json(run)
    else:
        outcomes = tally([*map(_ended_kind, run["steps"])])
        tell(f"Run {run['id']} {run['state']}: {outcomes or 'no steps'}.")
    if run["error"]:
        failed = [step["step"] for step in run["steps"] if step["state"] == "failed"]
        place = (
            f"{file.place(failed[-1])}: " if file and run["state"] == "failed" and failed else ""
        )
        say(with_commands(f"{place}{run['error']}", run["actions"]))


def exit_unless_succeeded(run: Result) -> None:
    if run["state"] != "succeeded":
        raise SystemExit(FAILED)


def _shown(step: Result, warned: set[str]) -> Result:
    if not wants_json() and step["state"] != "skipped":
        if sys.stderr.isatty() and sys.stdout.isatty():
            print("\r\x1b[K", end="")  # over the spinner
        error = f": {step['error']}" if step["error"] else ""
        tell(_line(step, _outcome(step) + error))
    for warning in (text for each in _results(step) for text in each.get("warnings", ())):
        if warning not in warned:
            warned.add(warning)
            say(f"Warning: step {step['step']}: {warning}")
    return step


def _results(step: Result) -> list[Any]:
    result = step["result"] or {}
    return [result] if step["items_total"] is None else result.get("results", [])


def _outcome(step: Result) -> str:
    if step["state"] != "succeeded":
        return str(step["state"])
    effects = [effect_of(result) or "done" for result in _results(step)]
    if step["items_total"] is None:
        return effects[0]
    return tally(effects) or f"{step['items_total']} done"


def _ended_kind(step: Result) -> str:
    has_items = step["state"] == "succeeded" and step["items_total"] is not None
    return _FOR_EACH if has_items else _outcome(step)


def _foreseen_kind(step: Result) -> str:
    """A step with for_each has a count of each effect in place of one."""
    return str(step["effect"]) if step["effect"] in list(Effect) else _FOR_EACH


def _line(step: Result, outcome: str) -> str:
    subject = f" {step['subject']!r}" if step["subject"] else f" ({step['id']})" * bool(step["id"])
    return plain(f"{step['step']:>3}  {step['task']}{subject}  {outcome}")


def _progress(run: Result) -> str:
    text = f"Run {run['id']}"
    for step in run["steps"]:
        text += f", step {step['step']} of {run['total']}: {step['task']}"
        if step["items_total"]:
            text += f", {step['items_done']} of {step['items_total']} done"
    return text
