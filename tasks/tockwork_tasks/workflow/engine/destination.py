"""Where a try goes: its platform, the node that runs or submits it, and any remote hosts."""

import ipaddress
from collections.abc import Sequence
from typing import Any, NamedTuple

from tockwork_server import nodes
from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.workflow.definition import platforms
from tockwork_tasks.workflow.definition.platforms import BACKGROUND, LOCALHOST, Platform
from tockwork_tasks.workflow.definition.settings import TaskSettings
from tockwork_tasks.workflow.engine import broadcasts
from tockwork_tasks.workflow.engine.rows import TaskRow
from tockwork_tasks.workflow.engine.run import RunView


class Destination(NamedTuple):
    platform: Platform
    node: str | None  # None is the run's own, whichever that is
    remote_hosts: Sequence[str] = ()  # that it reaches with ssh, in the order in which to try them


def command_to_ask(settings: TaskSettings) -> str | None:
    """The platform or host, if it is written for the shell to work out, as `$(command)` is."""
    written = str(settings.value("platform") or settings.value("remote", "host") or "")
    return written if "$" in written or "`" in written else None


def of(
    run: RunView,
    task: TaskRow,
    settings: TaskSettings,
    answer: str | None,
    passed_over: Sequence[str],
) -> Destination:
    """The first host that is up, or else the first. One that is no node counts as up.

    `answer` is the shell's.
    """
    candidates = _candidates(run, settings, answer)
    choices = [(each, host) for each, hosts in candidates for host in hosts if not each.refusal]
    if not choices:
        raise Invalid(str(candidates[0][0].refusal))
    is_local = choices[0][1] == LOCALHOST
    states = {} if is_local else {node.name: node.state for node in nodes.read_all(run.db)}
    found = [_at(run, each, host, states) for each, host in choices if host not in passed_over]
    if not found:
        raise Invalid(f"No host of the platform {quoted(choices[0][0].name)} is left to try.")
    chosen = next((each for each in found if not each.node or states[each.node] == "up"), found[0])
    if chosen.remote_hosts:
        _require_right_to_host(run, task, chosen.platform)
        others = (each for each in found if each.platform == chosen.platform)
        return chosen._replace(remote_hosts=[host for each in others for host in each.remote_hosts])
    return chosen._replace(node=run.hub.node.to_ask_for(chosen.node))


def _require_right_to_host(run: RunView, task: TaskRow, platform: Platform) -> None:
    """A platform that lists no hosts is its own, so a pattern would let its name choose any."""
    if platform.section.value("hosts") or platforms.is_spelled_out(run.site.tree, platform.name):
        return
    role = broadcasts.role_behind(run, task.point, task.name, ("platform",)) or run.flow.author.role
    if role != "admin":
        raise Invalid(
            f"Only an admin may choose the host {quoted(platform.name)}. To open it to operators, "
            "name it in a heading of global.cylc."
        )


def submission_retry_delays(run: RunView, settings: TaskSettings, used: str | None) -> Any:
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
    run: RunView, settings: TaskSettings, answer: str | None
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


def _at(run: RunView, platform: Platform, host: str, states: dict[str, str]) -> Destination:
    if host in states:
        return Destination(platform, host)
    system, names_hosts = run.hub.spools[platform.runner].system, platform.section.value("hosts")
    is_own = _is_localhost(host) or (not names_hosts and system.is_reached_from_here())
    return Destination(platform, None, () if is_own else [host])
