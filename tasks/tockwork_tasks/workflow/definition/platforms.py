"""The platforms and platform groups of global.cylc."""

import random
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from tockwork_server.errors import Invalid, did_you_mean, quoted
from tockwork_tasks.workflow.definition.definition import Definition
from tockwork_tasks.workflow.definition.settings import TaskSettings
from tockwork_tasks.workflow.reader.site_settings import RUNNERS
from tockwork_tasks.workflow.reader.tree import Section

LOCALHOST, BACKGROUND = "localhost", "background"


class Platform(NamedTuple):
    name: str
    section: Section

    @property
    def runner(self) -> str:
        return str(self.section.value("job runner") or BACKGROUND)

    @property
    def hosts(self) -> Sequence[str]:
        return self.section.value("hosts") or (self.name,)

    @property
    def directives(self) -> dict[str, str]:
        given = self.section.section("directives").settings
        return {name: setting.value for name, setting in given.items()}

    @property
    def refusal(self) -> str | None:
        """Why no job can go to it."""
        if self.runner in RUNNERS:
            return None
        return (
            f"The platform {quoted(self.name)} has the job runner {quoted(self.runner)}. "
            f"tockwork has {' and '.join(RUNNERS)}."
        )

    def hosts_to_try(self) -> list[str]:
        return _in_order(self.section, self.hosts)


def named(site: Section, name: str) -> list[Platform]:
    """The platform of this name, or those of the group, in the order in which to try them."""
    group = None if name == LOCALHOST else _last_match(site, "platform groups", name)
    if group is None:
        return [_platform(site, name)]
    if members := group.value("platforms"):
        return [_platform(site, each) for each in _in_order(group, members)]
    raise Invalid(f"The platform group {quoted(name)} of global.cylc lists no 'platforms'.")


def with_host_and_runner(site: Section, host: str, runner: str) -> Platform:
    """The last platform that fits Cylc 7's `[remote]host` and `[job]batch system`."""
    sections = _by_name(site, "platforms")
    for pattern, section in reversed({LOCALHOST: Section(site.place), **sections}.items()):
        hosts = section.value("hosts")
        if host in hosts if hosts else _fits(pattern, section, host):
            found = Platform(pattern if hosts else host, section)
            if found.runner == runner:
                return found
    raise Invalid(
        f"No platform of global.cylc has the host {quoted(host)} and the job runner "
        f"{quoted(runner)}. {_known(site)}"
    )


def is_spelled_out(site: Section, name: str) -> bool:
    """Whether global.cylc itself has this name, and not only a pattern that fits it."""
    groups = _by_name(site, "platform groups").values()
    return name in _names(site) or any(name in (each.value("platforms") or ()) for each in groups)


def blockers(site: Section, definition: Definition) -> list[str]:
    """Why tasks could never be submitted: their platforms have job runners that tockwork lacks."""
    if not any(Platform(*each).refusal for each in _by_name(site, "platforms").items()):
        return []
    every = (_of_task(site, definition.runtime.settings(name)) for name in definition.tasks)
    refusals = ([platform.refusal for platform in choices] for choices in every)
    return sorted({text for texts in refusals if all(texts) for text in texts if text})


def _of_task(site: Section, settings: TaskSettings) -> list[Platform]:
    """None for a task that is skipped, or whose platform is not known until it is submitted."""
    name, host = settings.value("platform"), settings.value("remote", "host")
    runner = settings.value("job", "batch system")
    if settings.value("run mode") == "skip" or re.search(r"[$`]", name or host or ""):
        return []
    with suppress(Invalid):
        if not name and (host or runner):
            return [with_host_and_runner(site, host or LOCALHOST, runner or BACKGROUND)]
        return named(site, name or LOCALHOST)
    return []


def _platform(site: Section, name: str) -> Platform:
    if name == LOCALHOST:  # which no pattern stands for
        return Platform(name, _by_name(site, "platforms").get(name) or Section(site.place))
    if section := _last_match(site, "platforms", name):
        return Platform(name, section)
    hint = did_you_mean(name, _names(site))
    raise Invalid(f"No platform is named {quoted(name)}.{hint} {_known(site)}")


def _names(site: Section) -> list[str]:
    names = [LOCALHOST, *_by_name(site, "platforms"), *_by_name(site, "platform groups")]
    return list(dict.fromkeys(names))


def _known(site: Section) -> str:
    return f"The known ones are: {', '.join(_names(site))}."


def _last_match(site: Section, kind: str, name: str) -> Section | None:
    sections = reversed(_by_name(site, kind).items())
    return next((section for pattern, section in sections if _fits(pattern, section, name)), None)


def _fits(pattern: str, section: Section, name: str) -> bool:
    try:
        return re.fullmatch(pattern, name) is not None
    except re.error as error:
        raise section.place.invalid(f"{quoted(pattern)} is no pattern: {error.msg}.") from error


def _by_name(site: Section, kind: str) -> dict[str, Section]:
    """A name that is in several headings has the settings of them all."""
    found: dict[str, Section] = {}
    for name, section in site.section(kind).each_name():
        found[name] = _merged(found[name], section) if name in found else section
    return found


def _merged(below: Section, above: Section) -> Section:
    inner = {name: _merged(below.section(name), each) for name, each in above.sections.items()}
    return Section(above.place, below.settings | above.settings, below.sections | inner)


def _in_order(section: Section, names: Sequence[str]) -> list[str]:
    if section.value("selection", "method") == "definition order":
        return list(names)
    return random.sample(names, len(names))
