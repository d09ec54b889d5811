"""The parts of a running Hub that a namespace works with. `hub.py` builds, starts and stops them."""

from collections.abc import Mapping
from typing import Any, TypeVar

from tockwork_server.cluster.clock import Clock
from tockwork_server.cluster.node import Node
from tockwork_server.cluster.orphans import Orphans
from tockwork_server.home import Home
from tockwork_server.jobs.lifecycle import Jobs
from tockwork_server.notices.inbox import Inbox
from tockwork_server.runners.catalog import Catalog
from tockwork_server.runners.command_pool import CommandPool
from tockwork_server.runners.python_pool import PythonPool
from tockwork_server.runners.runner import Runner
from tockwork_server.runners.spool.runner import SpoolRunner
from tockwork_server.runners.transport.host import Hosts
from tockwork_server.settings import LiveSettings
from tockwork_server.shared_settings import SharedSettings
from tockwork_server.store.store import Store
from tockwork_server.tenure import Tenure
from tockwork_server.tokens import Tokens

S = TypeVar("S")


class Parts:
    home: Home
    clock: Clock
    started: float
    tenure: Tenure
    settings: LiveSettings
    shared: SharedSettings
    store: Store
    tokens: Tokens
    inbox: Inbox
    jobs: Jobs
    job_types: Catalog
    job_environment: dict[str, str]  # the Hub's own, less its secrets
    commands: CommandPool
    python_pool: PythonPool
    runners: Mapping[str | None, Runner]  # by a job's `runner`
    spools: Mapping[str, SpoolRunner]  # those that hand jobs to a system, by its `setting`
    hosts: Hosts
    orphans: Orphans
    node: Node
    needs_service = False  # nothing would start it again, and no caller has been told so yet
    _services: dict[type, Any]

    @property
    def takes_up_from(self) -> float:
        """Work from before this time is left for a Hub that stays."""
        return self.tenure.takes_up_from(self.started)

    def service(self, kind: type[S]) -> S:
        """A part from above this layer: the registry, or a namespace's service."""
        service: S = self._services[kind]
        return service
