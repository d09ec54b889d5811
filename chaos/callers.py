"""The users of a campaign. Each repeats a call until it is acknowledged, and then notes that."""

import itertools
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from random import Random
from typing import Any

from chaos import ledger, work
from chaos.ledger import Entry
from chaos.stages import Stage
from tockwork import Client, Conflict, ReadOnly, TockworkError, Unavailable
from tockwork_server.home import Home

PAUSE = 0.2
MOST_BROADCASTS = 12  # to one workflow
INTERRUPTIONS: list[tuple[str, dict[str, str]]] = [
    ("workflow.pause", {}),
    ("workflow.reload", {}),
    ("workflow.stop", {"mode": "now"}),
]


class Caller:
    def __init__(self, stage: Stage, seed: str, cleanup: ExitStack) -> None:
        self._ledger = stage.ledger
        self._random, self._route = Random(seed), Random(seed)
        token = Home(stage.homes[0]).token.read_text("utf-8").strip()  # a key is its token's own
        self._clients = [
            cleanup.enter_context(Client(home=home, token=token, timeout=4)) for home in stage.homes
        ]

    def call(self, task: str, /, **args: Any) -> Any:
        while True:
            try:
                return self._route.choice(self._clients).call(task, **args)
            except (Unavailable, ReadOnly):
                time.sleep(PAUSE)

    def set_up(self) -> None:
        self.call("queue.put", name="narrow", limit=work.NARROW)
        for policy in work.SCHEDULES:
            self.call("clockwork.put", **work.schedule(policy))

    def pause_schedules(self) -> None:
        for policy in work.SCHEDULES:
            self.call("clockwork.pause", name=policy)

    def repeat(
        self, errand: "Errand", numbers: "itertools.count[int]", calm: threading.Event
    ) -> None:
        while not calm.is_set():
            try:
                errand(self, next(numbers))
            except TockworkError as error:
                self._note("refusal", error.kind, details=tuple(error.message.split()))
                time.sleep(PAUSE)

    def submit_jobs(self, number: int) -> None:
        for place in range(4):
            label = f"{self._random.choice(['narrow', 'narrow', 'wide'])}/{number}/{place}"
            id = self._start("job.submit", label, **work.job(self._random, label))
        if self._random.random() < 0.3:
            time.sleep(self._random.random() / 2)
            self.call("job.cancel", id=id)
            self._note("job.cancel", label, id)
        self._wait("job.wait", id=id)

    def run_plan(self, number: int) -> None:
        """Every other one runs as a job."""
        label = f"plan/{number}"
        args = {"plan": work.plan(self._random, label)}
        if number % 2:
            self._wait("plan.wait", id=self._start("plan.run", label, **args))
        else:
            self._wait(
                "job.wait", id=self._start("job.submit", label, command="plan.run", args=args)
            )

    def play_workflow(self, number: int) -> None:
        name = f"flow/{number}"
        self.call("workflow.put", name=name, source=work.FLOW)
        self._start("workflow.play", name, name=name)
        for count in itertools.count():
            if count < MOST_BROADCASTS:
                self.call("broadcast.put", workflow=name, env={f"SENT_{count}": "yes"})
                self._note("broadcast.put", name, details=(f"SENT_{count}",))
            state = self.call("workflow.wait", name=name, timeout=1)["state"]
            if state not in ("running", "paused", "stopped"):
                return
            with suppress(Conflict):  # it has completed in the meantime
                if state != "running":
                    self.call("workflow.play", name=name, idempotency_key=f"{name}/{count}")
                elif self._random.random() < 0.15:
                    task, args = self._random.choice(INTERRUPTIONS)
                    self.call(task, name=name, **args)

    def _start(self, task: str, label: str, /, **args: Any) -> int:
        id: int = self.call(task, idempotency_key=label, **args).get("id", 0)
        self._note(task, label, id)
        return id

    def _wait(self, task: str, id: int) -> None:
        while self.call(task, id=id, timeout=2)["state"] in ("queued", "running"):
            pass

    def _note(self, kind: str, label: str, id: int = 0, details: tuple[str, ...] = ()) -> None:
        ledger.write(self._ledger, Entry(kind, label, id, details=details))


Errand = Callable[[Caller, int], None]
ERRANDS: list[Errand] = [
    Caller.submit_jobs,
    Caller.submit_jobs,
    Caller.run_plan,
    Caller.run_plan,
    Caller.play_workflow,
    Caller.play_workflow,
]
