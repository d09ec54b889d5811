"""Schedules, runs and rules as callers see them."""

import math
from datetime import datetime
from functools import lru_cache
from itertools import islice

from tockwork_server import advice
from tockwork_server.advice import warning
from tockwork_server.handlers import Result
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.times import iso
from tockwork_tasks.clockwork import history, queries, skipping, words
from tockwork_tasks.clockwork.model import WATCHING, RunRecord, Schedule, Timing, moment
from tockwork_tasks.clockwork.rules import Rule
from tockwork_tasks.clockwork.rules.units import END
from tockwork_tasks.clockwork.why import why_none_fires

NEXT_TIMES = 5
UNREADABLE = "The stored rule cannot be read"
TIMES_IN_TIMELINE = 100


def of_rule(rule: Rule, now: float, after: datetime, count: int) -> Result:
    times = _times(rule, after, count)
    about = {"zone": rule.zone.key, "now": iso(math.floor(now), rule.zone), "times": times}
    return _meaning(rule) | about


def in_full(db: Reader, schedule: Schedule) -> Result:
    return of_schedule(db, schedule, history.last_record(db, schedule))


def in_brief(db: Reader, schedule: Schedule) -> Result:
    """What every answer about a schedule has."""
    rule, following = schedule.readable_rule(), schedule.next
    timing = schedule.rule, schedule.zone, schedule.anchor, *(schedule.skips or ())
    return {
        "words": rule.words if rule else UNREADABLE,
        "zone": schedule.zone,
        "now": schedule.local(math.floor(db.now)),
        "times": list(_times_from(following, *timing)) if rule and following else [],
    }


def of_schedule(db: Reader, schedule: Schedule, last: RunRecord | None) -> Result:
    now = db.now
    rule, paused = schedule.readable_rule(), schedule.is_paused(now)
    plain = ("name", "rule", "zone", "while_busy", "missed", "at_most", "jitter", "author", "role")
    has_run_out = rule and schedule.next is None and not rule.next_after(moment(now))
    return {
        **{key: getattr(schedule, key) for key in (*plain, *WATCHING)},
        **(_meaning(rule) if rule else {"once": False, "daily": None}),
        **schedule.spec,
        "anchor": schedule.local(schedule.anchor),
        "paused": paused,
        "paused_until": schedule.local(schedule.paused_until) if paused else None,
        "finished": bool(has_run_out and not (paused and schedule.unsent_reminder())),
        "overdue": schedule.overdue_job is not None or schedule.lacks_success,
        "skips": [schedule.local(each) for each in skipping.ahead(schedule, now)],
        **in_brief(db, schedule),
        "next": schedule.local(schedule.next),
        "last": last and of_run(schedule, last),
    }


def of_run(schedule: Schedule, record: RunRecord) -> Result:
    run = record.run
    return {
        **{key: getattr(run, key) for key in ("number", "reason", "outcome", "job", "count")},
        "nominal": schedule.local(run.nominal),
        "through": schedule.local(run.through),
        "started": schedule.local(record.started),
        "ended": schedule.local(run.ended) if run.job else None,
        "note": run.note or record.error,
        "actions": advice.as_json(words.backfills(schedule, run)),
    }


def timeline(db: Reader, hours: float, most: int) -> Result:
    until = db.now + hours * 3600
    due = queries.upcoming(db, until, most + 1)
    items = []
    for schedule in due[:most]:
        if schedule.next is not None and (rule := schedule.readable_rule()):
            span = moment(max(schedule.next - 1, db.now)), moment(until)
            times = [each.isoformat() for each in islice(rule.between(*span), TIMES_IN_TIMELINE)]
            about = {"name": schedule.name, "words": rule.words, "zone": schedule.zone}
            items.append(about | {"times": times, "count": rule.count(*span)})
    return {"now": iso(db.now), "until": iso(until), "items": items, "more": len(due) > most}


def cautions(hub: Parts, tx: Tx, shown: Result) -> list[str]:
    """Why a schedule that was just stored or resumed will not fire."""
    if shown["finished"]:
        message = (
            "Its rule has no time left, so it will not fire. Give it a later time, "
            "or the same rule with the anchor 'now'."
        )
        return [warning("finished", message, words.run_now(shown["name"]))]
    return hub_cautions(hub, tx)


def hub_cautions(hub: Parts, tx: Tx) -> list[str]:
    """Why no schedule will."""
    if why := why_none_fires(hub, tx):
        return [warning(why.code, f"It is stored. {why.reason} {why.advice}", *why.actions)]
    if hub.needs_service:
        tx.after_commit(lambda: setattr(hub, "needs_service", False))
        message = (
            "Schedules stop when this computer restarts, since no service starts the Hub. "
            "To have one, run: tockwork service install"
        )
        return [warning("no_service", message)]
    return []


@lru_cache(maxsize=64)
def _times_from(first: float, rule: str, zone: str, anchor: float, *skips: float) -> list[str]:
    """Schedules that are put together often have the same."""
    return _times(Timing(rule, zone, anchor, list(skips)).read(), moment(first - 1), NEXT_TIMES)


def _times(rule: Rule, after: datetime, count: int) -> list[str]:
    return [each.isoformat() for each in islice(rule.between(after, moment(END)), count)]


def _meaning(rule: Rule) -> Result:
    daily = rule.daily and rule.daily.isoformat("seconds" if rule.daily.second else "minutes")
    return {"words": rule.words, "once": rule.once, "daily": daily}
