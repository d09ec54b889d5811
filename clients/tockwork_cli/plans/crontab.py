"""Turns a crontab into the arguments of clockwork.put, one set for each job."""

import re
import shlex
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from tockwork_server.errors import Invalid, Refusal, quoted
from tockwork_tasks.clockwork.rules import parse_rule, parse_zone

_SETTING = re.compile(
    r"""(?P<name>"[^"=]+"|'[^'=]+'|[^\s=*@\d][^\s=]*)[ \t]*=[ \t]*(?P<value>.*)"""
)
_JOB = re.compile(r"(?P<rule>@\S+|[\d*]\S*(?:[ \t]+\S+){4})[ \t]+(?P<rest>\S.*)")
_PIECE = re.compile(r"\\.|%")
_CRON_GIVES = {"SHELL": "/bin/sh", "PATH": "/usr/bin:/bin"}


@dataclass
class Crontab:
    """`user` is whose jobs to take. In the `system` form, each line names its user."""

    label: str
    user: str
    system: bool
    notify: list[str]
    schedules: list[dict[str, Any]] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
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
                    self._add(" ".join(job["rule"].split()), job["rest"])
                else:
                    faults.append(
                        f"{place}: {quoted(line)} is neither NAME=VALUE, "
                        "nor five time fields and a command."
                    )
            except Refusal as refusal:
                self.left_out.append(f"{place}: {quoted(line)} is left out. {refusal}")
        if not (faults or self.schedules or self.left_out):
            faults.append(f"{self.label} holds no job.")
        if faults:
            raise Invalid("\n".join(faults[:20]))

    def _set(self, place: str, name: str, value: str) -> None:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise Invalid("A variable's name holds only letters, digits and underscores.")
        if name == "LOGNAME":
            raise Invalid("cron does not let a crontab set LOGNAME.")
        if name == "MAILTO" and value:
            told = "Failures go to the inbox; --notify NAME tells a notifier too."
            if self.notify:
                told = f"Failures are told to {', '.join(self.notify)}."
            self.remarks.append(
                f"{place}: MAILTO: output is kept as the job's log, not mailed. {told}"
            )
        self._variables[name] = value

    def _add(self, rule: str, rest: str) -> None:
        if self.system:
            user, *command = rest.split(maxsplit=1)
            if user != self.user:
                raise Invalid(f"It runs as {quoted(user)}, and the Hub's jobs as {self.user!r}.")
            rest = "".join(command)
        if rule.lower() == "@reboot":
            raise Invalid("No rule fires at a boot. Use a systemd unit.")
        zone = self._variables.get("CRON_TZ") or None
        parse_rule(rule, parse_zone(zone or "UTC"), datetime.now(UTC))
        text, standard_input = _split_at_percent(rest)
        if not text.strip():
            raise Invalid("It has no command.")
        schedule = {"name": self._name_for(text), "rule": rule} | ({"zone": zone} if zone else {})
        job = {"command": "shell", "args": self._shell_args(text, standard_input)}
        told = (
            {"notify": self.notify} if self.notify and self._variables.get("MAILTO") != "" else {}
        )
        self.schedules.append(schedule | job | {"while_busy": "parallel", "missed": "none"} | told)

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

    def _name_for(self, text: str) -> str:
        words = "".join(each if each.isprintable() else " " for each in text).split()
        name = f"cron: {' '.join(words)[:70]}".strip()
        self._names[name] += 1
        return name if self._names[name] == 1 else f"{name} #{self._names[name]}"


def first_words(text: str) -> list[str]:
    """What follows the rule of each job: in the system form, a user."""
    jobs = (_JOB.fullmatch(line) for _, line in _active_lines(text))
    return [word for job in jobs if job for word in job["rest"].split()[:1]]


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
