"""Why a schedule did not run: what holds it back now, or else what became of its recent runs."""

from dataclasses import replace

from tockwork_server import nodes
from tockwork_server.advice import Action, Why
from tockwork_server.jobs import queries as job_table
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader
from tockwork_tasks.clockwork import queries, words
from tockwork_tasks.clockwork.model import ALWAYS_KEPT, Schedule
from tockwork_tasks.clockwork.queries import Record
from tockwork_tasks.inbox import audience
from tockwork_tasks.job import why as job_why

RECENT = 24 * 3600


def explain(hub: Parts, db: Reader, schedule: Schedule) -> Why:
    records: list[Record] = queries.history(db, schedule.id, {"limit": ALWAYS_KEPT})["items"]
    past = _busy(hub, db, schedule, records) or _ended(hub, db, schedule, records)
    if held := _held(hub, db, schedule):
        return replace(held, reason=f"{held.reason} {past.reason}") if past else held
    if past:
        return replace(past, reason=f"{past.reason} {_outlook(schedule)}")
    run_now = [words.run_now(schedule.name)]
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
        resume = Action("Resume", "clockwork.resume", {"name": schedule.name})
        return Why("paused", f"It is paused{until}.", advice, [resume])
    if hub.transient:
        return Why("not_firing", "No Hub is running.", words.HOW_TO_START)
    if nodes.firing_node(db) is None:
        reason = "No node fires schedules: none that is up has run_schedules on."
        return Why("not_firing", reason, words.HOW_TO_SWITCH_ON, [words.switch_on(hub.node.name)])
    return None


def _busy(hub: Parts, db: Reader, schedule: Schedule, records: list[Record]) -> Why | None:
    run = queries.first_running(db, schedule.id)
    if run is None or run.job is None:
        return None
    job = job_table.get(db, run.job)
    why = job_why.explain(hub, db, job)
    reason = f"{words.of_run(schedule, Record(run))} {why.reason}"
    if records[0].run.number != run.number:
        reason += f" {words.of_run(schedule, records[0])}"
    return replace(why, code="running" if job.state == "running" else "job_waiting", reason=reason)


def _ended(hub: Parts, db: Reader, schedule: Schedule, records: list[Record]) -> Why | None:
    """The newest run, and the newest other one of the last day that went wrong."""
    if not records:
        return None
    newest, now = records[0], db.now
    made_up = {each.run.nominal for each in records if each.run.outcome == "succeeded"}
    wrong = [
        each
        for each in records
        if (each.run.through or each.run.nominal) not in made_up
        and (each is newest or (each.run.ended or now) > now - RECENT)
    ]
    reason = words.of_run(schedule, newest)
    if newest.run.reason == "catch-up" and newest.started:
        started = schedule.local(newest.started)
        reason += f" It started late, at {started}, since no node was firing at its time."
    if not wrong:
        job = job_table.find(db, newest.run.job) if newest.run.job else None
        if job and (untold := audience.why_untold(db, job)):
            return replace(untold, reason=f"{reason} {untold.reason}")
        return Why("succeeded", reason, "Nothing needs mending.")
    # A failure says more than the firings that were skipped while it ran.
    worst = min(wrong, key=lambda each: each.run.outcome == "skipped")
    if worst is not newest:
        reason += f" Before that: {words.of_run(schedule, worst)}"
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
