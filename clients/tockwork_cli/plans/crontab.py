"""Turns a crontab into the arguments of clockwork.put, one set for each job."""

import hashlib
import re
import shlex
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from tockwork_cli.plans.cron_ranges import with_choices_made
from tockwork_server.errors import Invalid, Refusal, quoted
from tockwork_tasks.clockwork.rules import parse_rule, parse_zone

_SETTING = re.compile(
    r"""(?P<name>"[^"=]+"|'[^'=]+'|[^\s=*@\d][^\s=]*)[ \t]*=[ \t]*(?P<value>.*)"""
)
# In cronie a leading - keeps the job out of syslog, and -n mails its output only if it fails.
_JOB = re.compile(r"-?(?P<rule>@\S+|[\d*~]\S*(?:[ \t]+\S+){4})[ \t]+(?P<rest>\S.*)")
_ONLY_FAILURES = re.compile(r"-n(?:[ \t]+|$)")
_PLAIN_WORD = r"""(?:[\w./~:,@+=-]|\$\w|'[^']*'|"[^"$`\\]*")*+"""
_PROGRAM = re.compile(
    rf"(?:cd\s+{_PLAIN_WORD}\s*(?:&&|;)\s*|\w+={_PLAIN_WORD}\s+)*+"
    r"(?:[\w.~$+-]*+/)*+(?P<name>[\w.+-]{1,60})(?=[\s;&|<>]|$)"
)
_PIECE = re.compile(r"\\.|%")
_CRON_GIVES = {"SHELL": "/bin/sh", "PATH": "/usr/bin:/bin"}
_LONGEST_DELAY = 24 * 60  # minutes


class SkippedLine(NamedTuple):
    place: str
    line: str  # which may hold a password
    reason: str


@dataclass
class Crontab:
    """`user` is whose jobs to take. In the `system` form, each line names its user."""

    label: str
    user: str
    system: bool
    notify: list[str]
    schedules: list[dict[str, Any]] = field(default_factory=list)
    left_out: list[SkippedLine] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    _variables: dict[str, str] = field(default_factory=lambda: dict(_CRON_GIVES))
    _names: Counter[str] = field(default_factory=Counter)

    def read(self, text: str) -> None:
        faults = []
        for number, line in _active_lines(text):
            place = f"{self.label}:{number}"
            try:
                if "\0" in line:
                    faults.append(f"{place}: The line holds a NUL. Save the file as UTF-8.")
                elif setting := _SETTING.fullmatch(line):
                    self._set(place, _unquoted(setting["name"]), _unquoted(setting["value"]))
                elif job := _JOB.fullmatch(line):
                    self._add(place, " ".join(job["rule"].split()), job["rest"])
                else:
                    faults.append(
                        f"{place}: {quoted(line)} is neither NAME=VALUE, "
                        "nor five time fields and a command."
                    )
            except Refusal as refusal:
                self.left_out.append(SkippedLine(place, line, refusal.message))
        if not (faults or self.schedules or self.left_out):
            faults.append(f"{self.label} holds no job.")
        if faults:
            raise Invalid("\n".join(faults[:20]))

    def _set(self, place: str, name: str, value: str) -> None:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise Invalid("A variable's name holds only letters, digits and underscores.")
        if name == "LOGNAME":
            raise Invalid("cron does not let a crontab set LOGNAME.")
        if name == "RANDOM_DELAY" and not _is_delay(value):
            raise Invalid(f"RANDOM_DELAY is a number of minutes, from 0 to {_LONGEST_DELAY}.")
        if name == "MAILTO" and value:
            told = ", ".join(self.notify) or "every notifier; --notify NAME chooses among them"
            self.remarks.append(
                f"{place}: MAILTO: nothing is mailed to that address. "
                f"Output and failures go to the inbox and to {told}."
            )
        if name == "CRON_TZ" and value:
            self.remarks.append(
                f"{place}: CRON_TZ: the jobs below are scheduled in {quoted(value)}, as in cronie. "
                "The cron of Debian and Ubuntu ignores CRON_TZ and uses the computer's zone. "
                "If this crontab ran there, remove the line to keep its times."
            )
        self._variables[name] = value

    def _add(self, place: str, written: str, rest: str) -> None:
        if self.system:
            user, *command = rest.split(maxsplit=1)
            if user != self.user:
                raise Invalid(f"It runs as {quoted(user)}, and the Hub's jobs as {self.user!r}.")
            rest = "".join(command)
        if written.lower() == "@reboot":
            raise Invalid("No rule fires at a boot. Use a systemd unit.")
        if only_failures := _ONLY_FAILURES.match(rest):
            rest = rest[only_failures.end() :]
        text, standard_input = _split_at_percent(rest)
        if not text.strip():
            raise Invalid("It has no command.")
        if text.startswith("-"):
            raise Invalid("Its command begins with an option, and cronie has only one: -n.")
        digest = hashlib.sha256(repr((written.lower(), text, standard_input)).encode()).hexdigest()
        rule, zone = with_choices_made(written, digest), self._variables.get("CRON_TZ")
        parse_rule(rule, parse_zone(zone or "UTC"), datetime.now(UTC))
        if rule != written:
            self.remarks.append(f"{place}: ~ picks at random, and this gave the rule {rule!r}.")
        job = {"command": "shell", "args": self._shell_args(text, standard_input)}
        name = self._numbered(f"cron: {_program_of(text)} {digest[:10]}")
        options = self._options()
        if not only_failures and self._variables.get("MAILTO") != "":
            options["notify_on"] = "output"
        self.schedules.append({"name": name, "rule": rule} | job | options)

    def _options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"while_busy": "parallel", "missed": "none"}
        if zone := self._variables.get("CRON_TZ"):
            options["zone"] = zone
        if minutes := int(self._variables.get("RANDOM_DELAY") or 0):
            options["jitter"] = minutes * 60
        if self._variables.get("MAILTO") == "":
            options["notify"] = []
        elif self.notify:
            options["notify"] = self.notify
        return options

    def _shell_args(self, text: str, standard_input: str) -> dict[str, Any]:
        env = self._variables | {"LOGNAME": self.user}
        # The job's own bash must be found, and must not read what is meant for the command's shell.
        inner = (
            ["BASH_ENV"]
            if {"/bin", "/usr/bin"} & set(env["PATH"].split(":"))
            else ["BASH_ENV", "PATH"]
        )
        settings = [f"{name}={shlex.quote(env.pop(name))}" for name in inner if name in env]
        script = " ".join([*settings, "exec", shlex.join([env["SHELL"], "-c", text])])
        if standard_input:
            script = f"printf %s {shlex.quote(standard_input)} | {script}"
        return {"script": script, "env": env} | ({"cwd": env["HOME"]} if env.get("HOME") else {})

    def _numbered(self, name: str) -> str:
        """A line that stands twice is two jobs."""
        self._names[name] += 1
        return name if self._names[name] == 1 else f"{name} #{self._names[name]}"


def first_words(text: str) -> list[str]:
    """What follows the rule of each job: in the system form, a user."""
    jobs = (_JOB.fullmatch(line) for _, line in _active_lines(text))
    return [word for job in jobs if job for word in job["rest"].split()[:1]]


def _program_of(command: str) -> str:
    """A word for a schedule's name. Everyone sees that, so it is never an argument or a value."""
    found = _PROGRAM.match(command)
    return found["name"] if found else "job"


def _is_delay(minutes: str) -> bool:
    return bool(re.fullmatch("[0-9]{0,4}", minutes)) and int(minutes or 0) <= _LONGEST_DELAY


def _active_lines(text: str) -> list[tuple[int, str]]:
    lines = enumerate((line.lstrip() for line in text.split("\n")), 1)
    return [(number, line) for number, line in lines if line and line[0] != "#"]


def _unquoted(text: str) -> str:
    text = text.rstrip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def _split_at_percent(rest: str) -> tuple[str, str]:
    """The command and its standard input. A % is a line break, unless a backslash escapes it."""
    end = next((piece.start() for piece in _PIECE.finditer(rest) if piece[0] == "%"), len(rest))
    text = re.sub(r"\\([%\\])", r"\1", rest[:end])
    if not text.rstrip().endswith("\\"):
        text = text.rstrip(" \t")
    in_input = {"%": "\n", "\\%": "%"}
    lines = _PIECE.sub(lambda piece: in_input.get(piece[0], piece[0]), rest[end + 1 :])
    return text, lines and lines.removesuffix("\n") + "\n"
