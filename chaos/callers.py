"""The users of a campaign. Each repeats a call until it is acknowledged, and then notes that."""

import itertools
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from random import Random
from typing import Any

from chaos import ledger, work
from chaos.ledger import Entry
from chaos.stages import Stage
from tockwork import Client, Conflict, ReadOnly, TockworkError, Unavailable
from tockwork_server.home import Home
from tockwork_server.runners.claim_file import is_locked

PAUSE = 0.2
MOST_BROADCASTS = 12  # to one workflow
INTERRUPTIONS: list[tuple[str, dict[str, str]]] = [
    ("workflow.pause", {}),
    ("workflow.reload", {}),
    ("workflow.stop", {"mode": "now"}),
]


class Caller:
    def __init__(self, stage: Stage, seed: str, cleanup: ExitStack) -> None:
        self._ledger, self._folder = stage.ledger, stage.folder
        self._random, self._route = Random(seed), Random(seed)
        token = Home(stage.homes[0]).token.read_text("utf-8").strip()  # a key is its token's own
        self._clients = [
            cleanup.enter_context(Client(home=home, token=token, timeout=4)) for home in stage.homes
        ]

    def call(self, task: str, /, **args: Any) -> Any:
        return self._insist(self._clients, task, args)

    def race(self, task: str, /, **args: Any) -> list[Any]:
        """Make one call at every node at once."""
        with ThreadPoolExecutor(len(self._clients)) as threads:
            return list(threads.map(lambda one: self._insist([one], task, args), self._clients))

    def _insist(self, clients: list[Client], task: str, args: dict[str, Any]) -> Any:
        while True:
            try:
                return self._route.choice(clients).call(task, **args)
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
            self._note("errand", label := f"-/{(number := next(numbers))}")
            try:
                errand(self, number)
            except TockworkError as error:
                self._note("refusal", label, details=(f"{error.kind}:", *error.message.split()))
                time.sleep(PAUSE)
            self._note("over", label)

    def submit_jobs(self, number: int) -> None:
        ids = []
        for place in range(4):
            label = f"{self._random.choice(['narrow', 'narrow', 'wide'])}/{number}/{place}"
            ids.append(self._start("job.submit", label, **work.job(self._random, label)))
        if self._random.random() < 0.3:
            self._cancel(label, ids[-1], within=0.5)
        for id in ids:
            self._wait("job.wait", id=id)

    def submit_far_jobs(self, number: int) -> None:
        ids = []
        for place in range(4):
            label = f"far/{number}/{place}"
            job = work.far_job(self._random, label, self._ledger)
            ids.append(self._start("job.submit", label, **job))
        if self._random.random() < 0.3:
            self._cancel(label, ids[-1], within=0.5)
        for id in ids:
            self._wait("job.wait", id=id)

    def submit_burst(self, number: int) -> None:
        """The nodes race for its key, and then for its jobs."""
        jobs = work.burst(self._random, number)
        answers = self.race("job.submit_many", jobs=jobs, idempotency_key=f"burst/{number}")
        labels = {
            id: job["args"]["label"]
            for answer in answers
            for id, job in zip(answer["ids"], jobs, strict=True)
        }
        for id, label in labels.items():
            self._note("job.submit", label, id)
        id = self._random.choice(list(labels))
        self._cancel(labels[id], id, within=0.05)
        for id in labels:
            self._wait("job.wait", id=id)
        time.sleep(1)

    def cancel_a_family(self, number: int) -> None:
        label, lock = f"family/{number}", self._folder / f"family{number}"
        id = self._start("job.submit", label, **work.job_with_children(label, lock))
        self._cancel(label, id, within=2)
        if self._wait("job.wait", id=id) == "cancelled" and is_locked(lock):
            self._note("survivor", label, id)
        lock.unlink(missing_ok=True)
        time.sleep(1)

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

    def _cancel(self, label: str, id: int, *, within: float) -> None:
        time.sleep(self._random.uniform(0, within))
        self.call("job.cancel", id=id)
        self._note("job.cancel", label, id)

    def _wait(self, task: str, id: int) -> str:
        while (state := self.call(task, id=id, timeout=2)["state"]) in ("queued", "running"):
            pass
        return str(state)

    def _note(self, kind: str, label: str, id: int = 0, details: tuple[str, ...] = ()) -> None:
        ledger.write(self._ledger, Entry(kind, label, id, details=details))


Errand = Callable[[Caller, int], None]
ERRANDS: list[Errand] = [
    Caller.submit_jobs,
    Caller.submit_jobs,
    Caller.submit_burst,
    Caller.cancel_a_family,
    Caller.run_plan,
    Caller.run_plan,
    Caller.play_workflow,
    Caller.play_workflow,
]
