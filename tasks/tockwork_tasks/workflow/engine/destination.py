"""Where a try goes: its platform, and the node that runs or submits it."""

import ipaddress
from collections.abc import Sequence
from typing import Any, NamedTuple

from tockwork_server import nodes
from tockwork_server.errors import Invalid, quoted
from tockwork_server.runners.slurm import directives
from tockwork_tasks.workflow.definition import platforms
from tockwork_tasks.workflow.definition.platforms import BACKGROUND, LOCALHOST, SLURM, Platform
from tockwork_tasks.workflow.definition.settings import Settings
from tockwork_tasks.workflow.engine.run import RunView


class Destination(NamedTuple):
    platform: Platform
    node: str | None  # None is the run's own, whichever that is


def command_to_ask(settings: Settings) -> str | None:
    """The platform or host, if it is written for the shell to work out, as `$(command)` is."""
    written = str(settings.value("platform") or settings.value("remote", "host") or "")
    return written if "$" in written or "`" in written else None


def of(
    run: RunView, settings: Settings, answer: str | None, passed_over: Sequence[str]
) -> Destination:
    """The first host that is up, or else the first that is a node. `answer` is the shell's."""
    choices = [
        (platform, host) for platform, hosts in _candidates(run, settings, answer) for host in hosts
    ]
    is_local = choices[0][1] == LOCALHOST
    states = {} if is_local else {node.name: node.state for node in nodes.read_all(run.db)}
    found = [each for choice in choices if (each := _at(*choice, states))]
    found = [each for each in found if each.node not in passed_over]
    if not found:
        platform = choices[0][0]
        raise Invalid(
            f"No host of the platform {quoted(platform.name)} is a node: "
            f"{', '.join(platform.hosts)}. Set its 'hosts' to localhost, "
            f"or to some of the nodes: {', '.join(states)}."
        )
    chosen = next((each for each in found if not each.node or states[each.node] == "up"), found[0])
    if chosen.platform.runner not in (BACKGROUND, SLURM):
        raise Invalid(
            f"The platform {quoted(chosen.platform.name)} has the job runner "
            f"{quoted(chosen.platform.runner)}. tockwork has {BACKGROUND} and {SLURM}."
        )
    # The nodes of one base folder take turns, so there any of them will do.
    return chosen._replace(node=None) if run.hub.store.database.is_sqlite else chosen


def sbatch_options(platform: Platform, settings: Settings, job_name: str) -> list[str]:
    given = platform.directives | settings.section("directives")
    return [f"--job-name={job_name}", *directives.as_words(given)]


def submission_retry_delays(run: RunView, settings: Settings, used: str | None) -> Any:
    """The task's own, or else those of its platform. `used` is the one that a job was sent to."""
    name = "submission retry delays"
    if own := settings.setting(name):
        return own.value
    try:
        found = platforms.named(run.site.tree, used)[0] if used else None
        return (found or _candidates(run, settings, None)[0][0]).section.value(name)
    except Invalid:
        return None


def _candidates(
    run: RunView, settings: Settings, answer: str | None
) -> list[tuple[Platform, list[str]]]:
    name = settings.value("platform")
    host, runner = settings.value("remote", "host"), settings.value("job", "batch system")
    if not name and (host or runner):
        host = answer or host or LOCALHOST
        try:
            return _of_host(run, host, runner)
        except Invalid:
            if not (_is_localhost(host) or host == run.row.node):
                raise
            return _of_host(run, LOCALHOST, runner)
    found = platforms.named(run.site.tree, answer or name or LOCALHOST)
    return [(platform, platform.hosts_to_try()) for platform in found]


def _of_host(run: RunView, host: str, runner: str | None) -> list[tuple[Platform, list[str]]]:
    return [(platforms.with_host_and_runner(run.site.tree, host, runner or BACKGROUND), [host])]


def _is_localhost(host: str) -> bool:
    """Cylc takes any name that begins so, such as localhost4.localdomain4."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower().startswith(LOCALHOST)


def _at(platform: Platform, host: str, states: dict[str, str]) -> Destination | None:
    if host in states:
        return Destination(platform, host)
    is_own_slurm = platform.runner == SLURM and not platform.section.value("hosts")
    return Destination(platform, None) if _is_localhost(host) or is_own_slurm else None
