"""Firing what is due: on time, or by the policy for missed runs."""

import logging

from tockwork_server.notices.inbox import Notice
from tockwork_server.parts import Parts
from tockwork_server.store.database import outage
from tockwork_server.store.transaction import Tx
from tockwork_tasks.clockwork import drops, queries, run_queries, words
from tockwork_tasks.clockwork.model import REMINDER, Backlog, DueSchedule, Schedule, moment
from tockwork_tasks.clockwork.new_runs import NewRuns

log = logging.getLogger(__name__)

BATCH = 256  # runs in one transaction, which every other write waits for
NOTICE_COST = 20  # a notice takes as long as this many runs
ONE_BY_ONE = 50  # schedules in one transaction, while a bad one is looked for
TRY_AGAIN = 60  # seconds, for a bad one


class _Aims:
    """Sets next times. It works one out once for all the schedules that must share it."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, str, float], float | None] = {}

    def advance(self, schedule: Schedule) -> None:
        key = schedule.rule, schedule.zone, schedule.reached
        if key in self._found and not schedule.skips:
            schedule.next = self._found[key]
            schedule.draw_jitter()
            return
        schedule.aim(rule := schedule.read_rule(), schedule.reached)
        # A rule with a start counts from its schedule's own anchor.
        if not (rule.start or rule.once or schedule.skips):
            self._found[key] = schedule.next


def fire_due(hub: Parts, tx: Tx, since: float) -> None:
    """Fire one batch. This node has fired without a break `since`; what was due before is missed."""
    since = min(since, tx.now)  # the clock may have been set between the two readings
    try:
        with tx.contained():
            _fire(hub, tx, queries.due_by(tx, tx.now, BATCH), since)
    except Exception as error:
        if outage(error):
            raise
        for row in queries.due_names(tx, ONE_BY_ONE):
            _fire_alone(hub, tx, row, since)


def _fire(hub: Parts, tx: Tx, due: list[Schedule], since: float) -> None:
    # A parallel schedule may have any number of unfinished runs, and fires on time without a look.
    asking = [each.id for each in due if each.while_busy != "parallel" or _missed(each, since)]
    backlogs, new_runs, aims = run_queries.backlogs(tx, asking), NewRuns(hub, tx), _Aims()
    to_tell: list[Schedule] = []
    for schedule in due:
        assert schedule.next is not None
        backlog = backlogs.get(schedule.id)
        if _missed(schedule, since):
            if _catch_up(new_runs, schedule, backlog, tx.now if schedule.fault else since):
                to_tell.append(schedule)
        else:
            new_runs.fire(schedule, backlog, schedule.next, "scheduled")
        schedule.fault = None
        aims.advance(schedule)
        if len(new_runs.runs) + NOTICE_COST * len(to_tell) >= BATCH:
            break
    new_runs.write()
    for schedule in to_tell:
        hub.inbox.post(tx, drops.notice(tx, schedule))


def _missed(schedule: Schedule, since: float) -> bool:
    return schedule.fault is not None or (schedule.due or 0) < since


def _catch_up(new_runs: NewRuns, schedule: Schedule, backlog: Backlog | None, until: float) -> bool:
    """Says whether runs were dropped that people must hear of."""
    assert schedule.next is not None
    wanted = {"all": schedule.at_most, "once": 1, "none": 0}[schedule.missed]
    as_one_message = wanted > 0 and schedule.command == REMINDER
    wanted = 1 if as_one_message else wanted
    later = schedule.read_rule().latest(moment(schedule.next), moment(until), wanted)
    times = [each.timestamp() for each in later]
    if len(times) < wanted:
        new_runs.line_up(schedule, backlog, [schedule.next, *times], "catch-up")
        return False
    note = words.why_dropped(schedule, as_one_message=as_one_message)
    dropped = new_runs.drop(schedule, schedule.timing, times[0] - 1 if times else until, note)
    if as_one_message:
        dropped.outstanding = None
    new_runs.line_up(
        schedule, backlog, times, "catch-up", dropped.count if as_one_message else None
    )
    return not as_one_message


def _fire_alone(hub: Parts, tx: Tx, row: DueSchedule, since: float) -> None:
    try:
        with tx.savepoint():
            _fire(hub, tx, [queries.get(tx, row.name)], since)
    except Exception as error:
        if outage(error):
            raise
        fault = words.fault(error)
        queries.change(tx, row.id, due=tx.now + TRY_AGAIN, fault=fault)
        if row.fault is None:
            log.exception("The schedule %r cannot fire", row.name)
            message = f"{row.name!r} cannot fire. {fault} {words.HOW_TO_MEND}"
            hub.inbox.post(tx, Notice("schedule.broken", row.name, message))
