"""Submitted jobs, with the options that a schedule's jobs do not have: `at` and `unique`."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from tockwork_server.errors import Invalid, in_field, quoted
from tockwork_server.jobs import queries
from tockwork_server.jobs.lifecycle import Jobs
from tockwork_server.jobs.model import NewJob, Spec
from tockwork_server.roles import Caller
from tockwork_server.store.transaction import Tx
from tockwork_server.times import iso
from tockwork_tasks.clockwork.rules import parse_rule, parse_time, parse_zone, zone_for

JUST_PAST = 300  # seconds; a time before that is more likely a wrong day or zone


class Submitted(NamedTuple):
    ids: list[int]  # in the order of the submits
    repeats: set[int]  # the places of those that an unfinished job answered


def new_job(spec: Spec, author: Caller, now: float) -> NewJob:
    if "at" not in spec:
        return NewJob(spec, author)
    time = time_of(spec["at"], now)
    if time < now - JUST_PAST:
        raise Invalid(
            f"{quoted(spec['at'])} is in the past: it reads {iso(time)}, and it is now "
            f"{iso(math.floor(now))}. Give a later time, or none to run the job now.",
            field="at",
            code="in_the_past",
        )
    return NewJob(spec, author, not_before=time if time > now else None)


def time_of(text: str, now: float) -> float:
    """A time, or a one-time rule, by default in the Hub's zone."""
    if text.strip().lower() == "now":
        return now
    try:
        return parse_time(text, parse_zone(None), field="at").timestamp()
    except Invalid:
        anchor = datetime.fromtimestamp(math.ceil(now), UTC)  # so that "in 5 seconds" is no less
    with in_field("at"):
        rule = parse_rule(text, zone_for(text, None), anchor)
    if not rule.once:
        raise Invalid(
            f"{quoted(text)} repeats, and a job runs once. Give one time, such as 'in 20 minutes', "
            "or make a schedule.",
            field="at",
        )
    return rule.start


def submit(jobs: Jobs, tx: Tx, new: Sequence[NewJob]) -> Submitted:
    """If another node adds a key meanwhile, the database refuses this, and the write runs again."""
    keys = {
        n: (it.spec["command"], it.spec["unique"])
        for n, it in enumerate(new)
        if "unique" in it.spec
    }
    if not keys:
        return Submitted(jobs.enqueue(tx, new), set())
    holders = queries.holders_of(tx, keys.values())
    firsts = {key: n for n, key in reversed(keys.items()) if key not in holders}
    repeats = keys.keys() - firsts.values()
    places = [n for n in range(len(new)) if n not in repeats]
    ids = dict(zip(places, jobs.enqueue(tx, [new[n] for n in places]), strict=True))
    holders |= {key: ids[n] for key, n in firsts.items()}
    return Submitted([ids.get(n) or holders[keys[n]] for n in range(len(new))], repeats)
