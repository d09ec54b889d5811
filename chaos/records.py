"""What the store says, read from its tables and not through a Hub."""

from dataclasses import dataclass
from typing import NamedTuple

import sqlalchemy as sa

from tockwork_server.store.database import Database
from tockwork_server.tables import attempts, jobs
from tockwork_tasks.clockwork import tables as clockwork
from tockwork_tasks.plan import tables as plan
from tockwork_tasks.workflow import tables as workflow

DAY = 86_400  # no campaign lasts so long, and every leap is longer


class Ending(NamedTuple):
    state: str
    error: str | None = None


class Firing(NamedTuple):
    schedule: str
    nominal: float
    times: int  # more than one if they were dropped
    outcome: str
    job: int | None
    was_early: bool = False  # since the clock was wrong, so its time comes again

    @property
    def is_timely(self) -> bool:
        """It is neither early, nor all that a leap has passed over."""
        return not self.was_early and self.times < DAY


@dataclass
class Records:
    jobs: dict[int, str]  # their states, as for plans and workflows
    attempts: dict[tuple[int, int], Ending]
    firings: list[Firing]
    plans: dict[int, str]
    workflows: dict[str, str]
    broadcasts: set[tuple[str, str]]  # the workflow and the variable
    batched: int = 0  # jobs whose last attempt shared its slot

    def under_way(self) -> list[str]:
        states = [
            *((f"job {id}", state) for id, state in self.jobs.items()),
            *((f"plan run {id}", state) for id, state in self.plans.items()),
            *self.workflows.items(),
            *((f"{run.schedule} at {run.nominal}", run.outcome) for run in self.firings),
        ]
        unfinished = ("queued", "waiting", "running")
        return [f"{what} is still {state}" for what, state in states if state in unfinished]


def read(database: Database) -> Records:
    runs, schedules, flows = clockwork.runs.c, clockwork.schedules.c, workflow.runs.c
    earlier = sa.select(attempts.c.job, attempts.c.attempt, attempts.c.state, attempts.c.error)
    latest = sa.select(jobs.c.id, jobs.c.attempt, jobs.c.state, jobs.c.error)
    firings = sa.select(schedules.name, runs.nominal, runs["count"], runs.outcome, runs.job)
    firings = firings.add_columns(runs.by_rule.is_(None))
    sent = workflow.broadcasts.c
    with database.reading() as db:
        rows = db.execute(latest).all()
        return Records(
            jobs={row.id: row.state for row in rows},
            attempts={(id, n): Ending(*rest) for id, n, *rest in [*rows, *db.execute(earlier)]},
            firings=[
                Firing(*row) for row in db.execute(firings.where(runs.schedule == schedules.id))
            ],
            plans={row.id: row.state for row in db.execute(sa.select(plan.runs))},
            workflows={
                row.name: row.state for row in db.execute(sa.select(flows.name, flows.state))
            },
            broadcasts={
                (row.name, row.item)
                for row in db.execute(
                    sa.select(flows.name, sent["item"]).where(sent.run == flows.id)
                )
            },
            batched=db.execute(sa.select(sa.func.count(jobs.c.batch))).scalar_one(),
        )
