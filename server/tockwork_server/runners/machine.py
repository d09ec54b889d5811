"""What the runners have to work with on this node."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from tockwork_server.home import Home
from tockwork_server.jobs.keys import JobKeys
from tockwork_server.jobs.lifecycle import Jobs
from tockwork_server.runners.command_pool import CommandPool
from tockwork_server.runners.environment import without_credentials
from tockwork_server.runners.open_logs import OpenLogs
from tockwork_server.runners.process_tree import ProcessTable
from tockwork_server.runners.wrapper import Wrappers
from tockwork_server.settings import LiveSettings
from tockwork_server.store.store import Store


@dataclass
class Machine:
    home: Home
    clock: Callable[[], float]
    settings: LiveSettings
    store: Store
    jobs: Jobs
    environment: dict[str, str] = field(default_factory=dict)  # the Hub's own, less its secrets
    keys: JobKeys = field(default_factory=JobKeys)
    processes: ProcessTable = field(default_factory=ProcessTable)

    @cached_property
    def open_logs(self) -> OpenLogs:
        return OpenLogs(self.home)

    @cached_property
    def commands(self) -> CommandPool:
        return CommandPool(self.environment, self.home.commands, self.processes)

    @cached_property
    def wrappers(self) -> Wrappers:
        return Wrappers(self.environment)

    def take_credentials(self, token: str, database: str | None) -> None:
        """The owner's token signs jobs' keys. No job inherits it, or the database's URL."""
        self.keys.sign_with(token)
        self.environment.clear()
        self.environment.update(without_credentials(os.environ, token, database))
