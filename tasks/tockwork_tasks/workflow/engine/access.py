"""A platform's settings for reaching a batch system or a remote host, as its job's handle keeps that."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tockwork_server.runners.spool.program import Route
from tockwork_server.runners.transport.host import SSH, Address
from tockwork_tasks.workflow.definition.platforms import LOCALHOST, Platform
from tockwork_tasks.workflow.definition.settings import TaskSettings
from tockwork_tasks.workflow.engine.try_job import TryHandle


class PlatformAccess(NamedTuple):
    hosts: Sequence[str] = ()  # none is the job's own node
    ssh_command: str = SSH
    uses_login_shell: bool = True
    install_target: str = LOCALHOST
    retrieves_logs: bool = False
    submission_intervals: Sequence[float] = ()
    execution_intervals: Sequence[float] = ()

    @classmethod
    def of_handle(cls, handle: TryHandle) -> "PlatformAccess":
        return cls(**handle.get("access", {}))

    @property
    def shares_run_folder(self) -> bool:
        return self.install_target == LOCALHOST

    @property
    def route(self) -> Route:
        addresses = [Address(host, self.ssh_command, self.uses_login_shell) for host in self.hosts]
        intervals = self.submission_intervals, self.execution_intervals
        return Route(addresses or [Address()], False, *intervals)


def access_to(platform: Platform, hosts: Sequence[str], settings: TaskSettings) -> PlatformAccess:
    """What the task sets wins over its platform."""
    its = platform.section.value

    def either(*path: str) -> Any:
        own = settings.setting(*path)
        return its(path[-1]) if own is None or own.value is None else own.value

    return PlatformAccess(
        hosts,
        its("ssh command") or SSH,
        its("use login shell") is not False,
        (its("install target") or platform.name) if hosts else LOCALHOST,
        bool(either("remote", "retrieve job logs")),
        either("submission polling intervals") or (),
        either("execution polling intervals") or (),
    )
