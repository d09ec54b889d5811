"""What becomes of the running jobs of a node that is gone, or is back."""

from collections.abc import Mapping

from tockwork_server import nodes
from tockwork_server.jobs import lifecycle, queries, transfer
from tockwork_server.jobs.lifecycle import Jobs
from tockwork_server.jobs.model import Cause, End, Job, Outcome, lost
from tockwork_server.nodes import NodeRow
from tockwork_server.runners.job_type import JobType
from tockwork_server.runners.runner import Runner
from tockwork_server.store.transaction import Tx


class Orphans:
    def __init__(
        self, jobs: Jobs, job_types: Mapping[str, JobType], runners: Mapping[str | None, Runner]
    ) -> None:
        self._jobs = jobs
        self._job_types = job_types
        self._runners = runners

    def is_task(self, job: Job) -> bool:
        """Whether all of its work is in the database, so that any node can go on with it."""
        job_type = self._job_types.get(job.command)
        return job_type is not None and job_type.kind == "task"

    def free_tasks(self, tx: Tx, name: str) -> None:
        self._jobs.put_back(tx, list(filter(self.is_task, queries.running_on(tx, name))))
        transfer.unpin(tx, nodes.get(tx, name))

    def lose_to_silence(self, tx: Tx, node: NodeRow) -> None:
        """The processes may still be running, so a retry waits for the node or for the master.

        A job that was handed to another system goes on without its node, and its end is kept. So it
        waits however long that takes.
        """
        silence = lost(
            f"Its node, {node.name!r}, was silent for {node.settings['lost_after']:g} s."
        )
        local = [job for job in queries.running_on(tx, node.name) if job.runner is None]
        self._jobs.finish(tx, [self._end(job, silence) for job in local])
        for job in local:
            transfer.hold(tx, job, node.name)

    def give_up(self, tx: Tx, node: NodeRow, by: str) -> None:
        self.free_tasks(tx, node.name)
        error = f"{by} gave up its node, {node.name!r}."
        self._lose_for_good(tx, queries.running_on(tx, node.name), node, error)
        transfer.release_all(tx, node)
        for job in transfer.held_for(tx, node.name):
            self._jobs.cancel(tx, job, by)
        nodes.remove(tx, node.name)

    def inherit(
        self, tx: Tx, node: NodeRow, heir: str, *, replaces: bool, same_folder: bool
    ) -> None:
        """At a start, take the jobs that were begun in this base folder, under whatever name.

        In another folder a missing status file would read as "never begun", and the job would run twice.
        """
        if not (replaces or same_folder):
            return
        transfer.unpin(tx, node)
        unseen = []
        for job in queries.running_on(tx, node.name):
            is_safe = replaces and (same_folder or self.is_task(job))
            if is_safe or self._runners[job.runner].has_begun(job):
                lifecycle.hand_over(tx, job, heir)
            elif replaces:
                unseen.append(job)
        error = f"Its node, {node.name!r}, came back with another base folder."
        self._lose_for_good(tx, unseen, node, error)

    def _lose_for_good(self, tx: Tx, jobs: list[Job], node: NodeRow, error: str) -> None:
        """Any retry would be elsewhere, so there is one only with `transfer`."""
        ends = []
        for job in jobs:
            there = f" It may still be {self._runners[job.runner].whereabouts(job)}."
            said = error + there if job.external_id else error
            outcome = Outcome(Cause.LOST, error=said, hopeless=not transfer.is_allowed(job, node))
            ends.append(self._end(job, outcome))
        self._jobs.finish(tx, ends)

    def _end(self, job: Job, otherwise: Outcome) -> End:
        job_type = self._job_types.get(job.command)
        known = job_type.last_word(job) if job_type and job_type.last_word else None
        return End(job, known or otherwise)
