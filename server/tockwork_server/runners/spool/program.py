"""What a job type hands over, and where to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tockwork_server.runners.transport.host import Address


@dataclass(frozen=True)
class Route:
    addresses: Sequence[Address] = (Address(),)  # in the order in which to try them
    waits: bool = False  # for a host that can be reached, where otherwise the job would fail
    # Seconds between asking the system about the job. The last repeats. None go by what happens.
    submission_intervals: Sequence[float] = ()
    execution_intervals: Sequence[float] = ()


@dataclass(frozen=True)
class Program:
    """Its paths are the host's."""

    argv: Sequence[str]
    env: Mapping[str, str]
    cwd: str
    options: Sequence[str] = ()  # from `System.options`
    secrets: Mapping[str, str] = field(
        default_factory=dict
    )  # variables that its output never shows
    exit_copy: str | None = None  # a file that also gets its exit status
    copies: Mapping[str, Path] = field(default_factory=dict)  # growing files, and where each goes
    streams: Sequence[str] = ()  # files that also get its output, and are capped as its log is
