"""The promises, held against the ledger, the store and the Hubs' logs. Each rule yields its breaches."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import pairwise

from chaos import work
from chaos.evidence import Evidence
from chaos.ledger import Entry
from chaos.stages import SLOTS

Breaches = Iterator[str]

_INTERNAL_ERROR = re.compile(r"^(?:\S+ \S+ (?:ERROR|CRITICAL) |Traceback ).*", re.MULTILINE)


def nothing_lost(seen: Evidence) -> Breaches:
    store = seen.store
    started = {entry.id for entry in seen.entries("start")}
    succeeded = {e.label for e in seen.entries("end") if seen.ending(e).state == "succeeded"}
    for entry in seen.entries("job.submit"):
        state = store.jobs.get(entry.id, "not in the store")
        if entry.label.startswith("plan/"):
            if state != "succeeded":
                yield f"{entry.label}, job {entry.id}, is {state}"
        elif entry.id not in started and state != "lost" and not seen.was_cancelled(entry):
            yield f"{entry.label}, job {entry.id}, never ran, and is {state}"
    for entry in seen.entries("plan.run"):
        if (state := store.plans.get(entry.id, "not in the store")) != "succeeded":
            yield f"{entry.label}, run {entry.id}, is {state}"
    for entry in seen.entries("workflow.play"):
        if (state := store.workflows.get(entry.label, "not in the store")) != "completed":
            yield f"{entry.label} is {state}"
    for entry in seen.ledger:
        if entry.kind in ("job.submit", "plan.run", "workflow.play"):
            missing = [piece for piece in work.pieces(entry.label) if piece not in succeeded]
            yield from (f"{piece} never succeeded" for piece in missing)


def true_endings(seen: Evidence) -> Breaches:
    """Retries would hide an attempt that a fault made fail, so each is held to what it said."""
    said = {(entry.id, entry.attempt): entry.details[0] for entry in seen.entries("end")}
    plans = {entry.id for entry in seen.entries("job.submit") if entry.label.startswith("plan/")}
    started = {(entry.id, entry.attempt) for entry in seen.entries("start")}
    for id, attempt in sorted(started.union(seen.store.attempts)):
        entry, true = Entry("end", "-", id, attempt), said.get((id, attempt), "nothing")
        if true == "lost" and "worker was ended by signal 9" in (seen.ending(entry).error or ""):
            true = "failed"  # the Hub saw what became of it
        is_excused = not attempt or id in plans or seen.was_given_up(entry)
        if seen.ending(entry).state != true and not (is_excused or seen.was_cancelled(entry)):
            yield f"attempt {attempt} of job {id} said {true}, and the store {seen.ending(entry)}"


def attempts_once(seen: Evidence) -> Breaches:
    counts = Counter(_named(entry) for entry in seen.entries("start"))
    yield from (f"{name} started {count} times" for name, count in counts.items() if count > 1)


def work_once(seen: Evidence) -> Breaches:
    """A call, a step or a nominal time makes one job. A workflow's task makes one for each try."""
    jobs, early = defaultdict(set), {run.job for run in seen.store.firings if run.was_early}
    for entry in seen.entries("start"):
        if entry.id in early:
            continue
        if not entry.label.startswith("flow/") or seen.ending(entry).state == "succeeded":
            jobs[entry.label].add(entry.id)
    yield from (f"{label} ran as jobs {sorted(ids)}" for label, ids in jobs.items() if len(ids) > 1)


def one_run_per_time(seen: Evidence) -> Breaches:
    """But for the times that passed while the clock of a Hub on SQLite was far ahead."""
    leaps = [tuple(map(float, entry.details)) for entry in seen.entries("leap")]
    timely = [run for run in seen.store.firings if run.is_timely]
    for name, schedule in work.SCHEDULES.items():
        runs = sorted(run[1:3] for run in timely if run.schedule == name)
        for (nominal, times), (following, _) in pairwise(runs):
            expected = nominal + times * schedule["seconds"]
            has_leapt = any(expected <= back and away <= following for away, back in leaps)
            if expected > following + 0.01 or (expected < following - 0.01 and not has_leapt):
                yield f"{name} has {times} from {nominal}, and then {following}"
    by_job = {run.job: (run.schedule, int(run.nominal)) for run in seen.store.firings}
    for entry in seen.entries("start"):
        if entry.label.startswith("tick/"):
            _, name, told = entry.label.split("/")
            if by_job.get(entry.id) != (name, int(datetime.fromisoformat(told).timestamp())):
                yield f"{_named(entry)} belongs to no run of that time"


def limits_hold(seen: Evidence) -> Breaches:
    ended = {(entry.id, entry.attempt) for entry in seen.entries("end")}
    running: dict[str, set[int]] = defaultdict(set)
    for entry in seen.ledger:
        if (entry.id, entry.attempt) not in ended or seen.was_given_up(entry):
            continue
        for group, limit in _limits(entry).items():
            if entry.kind == "end":
                running[group].discard(entry.id)
            elif entry.kind == "start":
                running[group].add(entry.id)
                if len(running[group]) > limit:
                    yield f"{group} allows {limit}, and ran the jobs {sorted(running[group])} at once"


def _limits(entry: Entry) -> dict[str, int]:
    limits = {f"the node {entry.node}": SLOTS}
    match entry.label.split("/"):
        case ["narrow", *_]:
            limits["the queue narrow"] = work.NARROW
        case ["flow", number, *_]:
            limits[f"the queue of flow/{number}"] = work.NARROW
        case ["tick", "wait" | "skip" as name, _]:
            limits[f"the schedule {name}"] = 1
    return limits


def prerequisites_first(seen: Evidence) -> Breaches:
    done = set()
    for entry in seen.ledger:
        if entry.kind == "start":
            unmet = [label for kind, label in work.needs(entry.label) if (kind, label) not in done]
            yield from (f"{_named(entry)} started before {label}" for label in unmet)
        elif entry.kind == "say" or (entry.kind, seen.ending(entry).state) == ("end", "succeeded"):
            done.add((entry.kind, entry.label))


def broadcasts_arrive(seen: Evidence) -> Breaches:
    """A task is submitted after its prerequisites, so it must see what was sent before them."""
    sent: dict[str, set[str]] = defaultdict(set)
    sent_before: dict[tuple[str, str], set[str]] = {}
    for entry in seen.ledger:
        flow = "/".join(entry.label.split("/")[:2])
        if entry.kind == "broadcast.put":
            sent[flow].update(entry.details)
            if (flow, *entry.details) not in seen.store.broadcasts:
                yield f"{entry.details[0]} of {flow} is not in the store"
        elif entry.kind == "start" and flow.startswith("flow/"):
            due = {name for need in work.needs(entry.label) for name in sent_before.get(need, ())}
            due |= set() if entry.label.endswith("/lead") else {work.TOLD}
            if missed := due.difference(entry.details):
                yield f"{_named(entry)} did not see {', '.join(sorted(missed))}"
        else:
            sent_before.setdefault((entry.kind, entry.label), set(sent[flow]))


def children_end(seen: Evidence) -> Breaches:
    for entry in seen.entries("survivor"):
        yield f"{entry.label}, job {entry.id}, was cancelled and has left a process"


def restores_are_safe(seen: Evidence) -> Breaches:
    """No id is given out again, and a job that was running at the backup is not tried again."""
    labels = defaultdict(set)
    for entry in seen.entries("start"):
        labels[entry.id].add(entry.label)
    yield from (f"job {id} was {sorted(each)}" for id, each in labels.items() if len(each) > 1)
    for entry in seen.entries("undone"):
        state, was = seen.store.jobs.get(entry.id, "absent"), entry.details[0]
        is_process = was == "running" and entry.id in labels
        if (was == "absent") != (state == "absent") or (is_process and state != "lost"):
            yield f"job {entry.id} was {was} in the backup, and is {state}"


def all_ends(seen: Evidence) -> Breaches:
    yield from seen.store.under_way()
    yield from (" ".join(entry.details) for entry in seen.entries("stuck"))


def no_internal_error(seen: Evidence) -> Breaches:
    for name, text in seen.logs.items():
        yield from (f"{name}: {line}" for line in _INTERNAL_ERROR.findall(text))
    for entry in seen.entries("refusal"):
        yield f"a good call was refused as {' '.join(entry.details)}"


RULES: dict[str, Callable[[Evidence], Breaches]] = {
    "nothing acknowledged is lost": nothing_lost,
    "the store has each attempt's true end": true_endings,
    "no attempt starts twice": attempts_once,
    "no work is done twice": work_once,
    "each nominal time has one run": one_run_per_time,
    "no limit is exceeded": limits_hold,
    "nothing starts before its prerequisites": prerequisites_first,
    "no broadcast is lost": broadcasts_arrive,
    "a cancelled job leaves no process": children_end,
    "a restore is safe": restores_are_safe,
    "everything ends once the faults stop": all_ends,
    "no Hub has an internal error": no_internal_error,
}


def check(seen: Evidence) -> dict[str, list[str]]:
    """The breaches of each rule that has any."""
    untouched = seen.untouched()
    return {
        name: found
        for name, rule in RULES.items()
        if (found := list(rule(seen if rule is restores_are_safe else untouched)))
    }


def _named(entry: Entry) -> str:
    return f"{entry.label} (job {entry.id}, attempt {entry.attempt})"
