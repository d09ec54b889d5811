"""Why a schedule did not run: what holds it back now, or else what became of its recent runs."""

from dataclasses import replace

from tockwork_server import nodes
from tockwork_server.advice import Action, Why
from tockwork_server.errors import first_few
from tockwork_server.jobs import queries as job_table
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader
from tockwork_tasks.clockwork import drops, history, run_queries, skipping, words
from tockwork_tasks.clockwork.model import ALWAYS_KEPT, RunRecord, Schedule
from tockwork_tasks.inbox import audience
from tockwork_tasks.job import why as job_why

RECENT = 24 * 3600

_UNTROUBLED = ("succeeded", "not_due", "dismissed", "left_out")


def explain(hub: Parts, db: Reader, schedule: Schedule) -> Why:
    why = _latest(hub, db, schedule)
    if skips := skipping.ahead(schedule, db.now):
        times = first_few([str(schedule.local(each)) for each in skips])
        why = replace(why, reason=f"{why.reason} On request it will skip {times}.")
    if outstanding := drops.outstanding(db, schedule):
        why = _with_drops(why, outstanding)
    return _with_lack_of_success(db, schedule, why) if schedule.lacks_success else why


def _with_drops(why: Why, outstanding: drops.Outstanding) -> Why:
    if why.code in _UNTROUBLED:
        reason = outstanding.words if why.code == "not_due" else f"{outstanding.words} {why.reason}"
        return Why("dropped", reason, words.HOW_TO_BACKFILL, outstanding.actions)
    reason = f"{why.reason} Not made up yet: {outstanding.words}"
    return replace(why, reason=reason, actions=[*why.actions, *outstanding.actions])


def _with_lack_of_success(db: Reader, schedule: Schedule, why: Why) -> Why:
    last = history.last_success(db, schedule.id)
    reason = (
        f"It has had no success for {words.duration(schedule.success_within or 0)}"
        f"{f', since {schedule.local(int(last))}' if last else ''}. {why.reason}"
    )
    if why.code not in _UNTROUBLED:
        return replace(why, reason=reason)
    advice = "Run it now. If its rule fires less often than that, allow it more time."
    return Why("overdue", reason, advice, [words.run_now(schedule.name)])


def _latest(hub: Parts, db: Reader, schedule: Schedule) -> Why:
    records: list[RunRecord] = history.listing(db, schedule.id, {"limit": ALWAYS_KEPT})["items"]
    records = [each for each in records if not (each.run.is_left_out and each.run.nominal > db.now)]
    past = _busy(hub, db, schedule, records) or _ended(hub, db, schedule, records)
    if held := _held(hub, db, schedule):
        return replace(held, reason=f"{held.reason} {past.reason}".strip()) if past else held
    if past:
        return replace(past, reason=f"{past.reason} {_outlook(schedule)}".strip())
    run_now = [words.run_now(schedule.name)]
    if schedule.next is None and schedule.skips:
        return Why("left_out", "It has no other time.", "Run it now, or undo the skip.", run_now)
    if schedule.next is None:
        reason = "Its last time passed while it was paused."
        return Why("paused", reason, "Run it now, or give it a later time.", run_now)
    reason = f"It has not been due since it was stored or resumed. {_outlook(schedule)}"
    return Why("not_due", reason, "Check its rule and zone, or run it now.", run_now)


def _outlook(schedule: Schedule) -> str:
    if schedule.next is None:
        return "It has no further time."
    jitter = f", plus up to {schedule.jitter:g} s of jitter" if schedule.jitter else ""
    return f"Its next time is {schedule.local(schedule.next)}{jitter}."


def _held(hub: Parts, db: Reader, schedule: Schedule) -> Why | None:
    if schedule.fault:
        return Why("broken", f"It cannot fire. {schedule.fault}", words.HOW_TO_MEND)
    if schedule.is_paused(db.now):
        until = f" until {schedule.local(schedule.paused_until)}" if schedule.paused_until else ""
        advice = "Resume it. The times in between run only in a backfill."
        if schedule.unsent_reminder():
            advice = "Resume it. If its time has passed by then, the reminder is sent at once."
        resume = Action("Resume", "clockwork.resume", {"name": schedule.name})
        return Why("paused", f"It is paused{until}.", advice, [resume])
    return why_none_fires(hub, db)


def why_none_fires(hub: Parts, db: Reader) -> Why | None:
    known = nodes.read_all(db)
    if not any(node.takes_duties for node in known):
        reason = "Schedules fire only while a Hub runs, and none does."
        return None if hub.home.has_standby() else Why("not_firing", reason, words.HOW_TO_START)
    if nodes.holder(known, "run_schedules") is None:
        reason = "No node fires schedules: none that is up has run_schedules on."
        return Why("not_firing", reason, words.HOW_TO_SWITCH_ON, [words.switch_on(hub.node.name)])
    return None


def _busy(hub: Parts, db: Reader, schedule: Schedule, records: list[RunRecord]) -> Why | None:
    run = run_queries.first_running(db, schedule.id)
    if run is None or run.job is None:
        return None
    job = job_table.get(db, run.job)
    why = job_why.explain(hub, db, job)
    reason = f"{words.of_run(schedule, RunRecord(run))} {why.reason}"
    if schedule.overdue_job == job.id:
        reason += f" It is overdue, after {words.duration(db.now - run.busy_since)}."
    if records and records[0].run.number != run.number:
        reason += f" {words.of_run(schedule, records[0])}"
    return replace(why, code="running" if job.state == "running" else "job_waiting", reason=reason)


def _ended(hub: Parts, db: Reader, schedule: Schedule, records: list[RunRecord]) -> Why | None:
    """The newest run, and the newest other one of the last day that went wrong.

    Dropped rows are named elsewhere, for as long as they are outstanding.
    """
    if not records:
        return None
    newest, now = records[0], db.now
    for each in records:  # its row is older than those of the firings before it
        if each.run.is_left_out and each.run.nominal > newest.run.fired:
            newest = each
    made_up = {each.run.nominal for each in records if each.run.outcome == "succeeded"}
    wrong = [
        each
        for each in records
        if (each.run.nominal not in made_up if each.run.job else each.run.outstanding)
        and each.run.outcome != "dropped"
        and (each is newest or (each.run.ended or now) > now - RECENT)
    ]
    is_named_elsewhere = newest.run.outcome == "dropped" and newest.run.outstanding
    reason = "" if is_named_elsewhere else words.of_run(schedule, newest)
    if newest.run.reason == "catch-up" and newest.started:
        started = schedule.local(newest.started)
        reason += f" It started late, at {started}, since no node was firing at its time."
    if not wrong:
        job = job_table.find(db, newest.run.job) if newest.run.job else None
        if job and (untold := audience.why_untold(db, job)):
            return replace(untold, reason=f"{reason} {untold.reason}")
        code = "dismissed" if newest.run.outcome == "dropped" else "succeeded"
        code = "left_out" if newest.run.is_left_out else code
        return Why(code, reason, "Nothing needs mending.")
    # A failure says more than the firings that were skipped while it ran.
    worst = min(wrong, key=lambda each: each.run.outcome == "skipped")
    if worst is not newest:
        reason += f"{' Before that:' if reason else ''} {words.of_run(schedule, worst)}"
    run = worst.run
    if run.job is None:
        return Why(run.outcome, reason, words.HOW_TO_BACKFILL, words.backfills(schedule, run))
    if job := job_table.find(db, run.job):
        why = job_why.explain(hub, db, job)
        unheard = (
            "" if run.outcome == "cancelled" else audience.advice_on_failures(hub, schedule.spec)
        )
        return replace(why, code=run.outcome, reason=reason, advice=why.advice + unheard)
    return Why(run.outcome, reason, "Its job is no longer kept.", [words.run_now(schedule.name)])
