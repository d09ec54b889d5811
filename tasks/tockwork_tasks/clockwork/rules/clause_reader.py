"""Cuts the clauses off a rule's text, and reads them."""

import re
from dataclasses import replace
from typing import NamedTuple

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.clockwork.rules.bounds import read_bound
from tockwork_tasks.clockwork.rules.clauses import Claused, Repeating
from tockwork_tasks.clockwork.rules.day_set_reader import read_days
from tockwork_tasks.clockwork.rules.every import Elapsed, Periodic
from tockwork_tasks.clockwork.rules.every_days import weekdays_in
from tockwork_tasks.clockwork.rules.phrases import LENGTH, plain, read_length
from tockwork_tasks.clockwork.rules.sieve import Window
from tockwork_tasks.clockwork.rules.times import has_open_half, read_time_of_day, refuse_open_halves
from tockwork_tasks.clockwork.rules.units import DAY

_TIME = r"(?:\d\d?(?:[:.]\d\d){0,2}(?: ?[ap]\.?m\.?)?|noon|midday|midnight)"
_WINDOW = rf"({_TIME})(?: (?:to|and|until|till) | ?[-\u2013,] ?)({_TIME})"
_CLAUSE = re.compile(
    r"(?:^|,? (?:and |but )?|,)(?:"
    rf"(?:only )?(?:from|between) (?P<window>{_WINDOW})(?![^ ,])"
    r"|(?:for )?(?P<count>\S+(?= times)|1|one) times?(?![^ ,])(?! (?:a|per|each|every)\b)"
    r"|(?P<except>except(?: for)?(?: on| from)?|excluding|(?<=but )not(?: on)?)(?![^ ])"
    r"|(?P<starting>(?:starting|beginning)(?: from| on| at)?)(?![^ ])"
    r"|(?P<until>(?:until|till|ending)(?: on| at)?)(?![^ ])"
    r"|(?<!and )(?:only )?(?:(?P<from>from|between)|(?<!holidays )(?P<for>for)|(?P<on>on))(?![^ ])"
    r")",
    re.ASCII,
)
_CHAINED = re.compile(r"\.(between|except|starting|until|for)\(([^()]*)\)")
_LATE_AT = re.compile(rf",? (at (?:{_TIME}|:\d\d)(?:(?:,| and) (?:{_TIME}|:\d\d))*)$", re.ASCII)
_SETS_TIMES = re.compile(
    r"\bat\b|:|noon|midnight|\b(?:[ap]m|(?:hour|minute|second|min|sec|hr|[hms])s?)\b"
)
_BUSINESS = re.compile(r"(?<![a-z])(?:business|working|work) ?day")


class Clause(NamedTuple):
    kind: str  # The name of its group in _CLAUSE.
    text: str


def cut_clauses(text: str, *, is_every: bool) -> tuple[str, list[Clause]]:
    """The rule itself, and its clauses. An `every` rule keeps the `on` that follows it at once."""
    calls = (f"{name} " + re.sub("[\"']", "", given) for name, given in _CHAINED.findall(text))
    text = " ".join([_CHAINED.sub("", text), *calls])
    text = re.sub(r"([a-z] \d\d?(?:st|nd|rd|th)?),(?= \d{4}(?![-/.\d]| times))", r"\1", text)
    text = re.sub(r"(except from \S+) (?:until|till) ", r"\1 to ", text)
    marks = list(_CLAUSE.finditer(text))
    while is_every and marks and marks[0]["on"]:
        del marks[0]
    if not marks:
        return text, []
    head, clauses = text[: marks[0].start()], []
    for mark, end in zip(marks, [*(mark.start() for mark in marks[1:]), len(text)], strict=True):
        kind = next(name for name, found in mark.groupdict().items() if found)
        rest = text[mark.end() : end].rstrip(" ,.")
        if is_every and (at := _LATE_AT.search(rest)) and _is_the_rules(at[1], kind, head):
            head, rest = f"{head} {at[1]}", rest[: at.start()]
        if kind in ("window", "count") and is_every and rest.startswith(" every "):
            head, rest = head + rest, ""  # from 9 to 17 every 15 minutes
        if kind in ("window", "count"):
            clauses.append(Clause(kind, mark[kind]))
            clauses += [Clause("on", rest.strip(" ,"))] if rest else []  # from 9 to 17, weekdays
        else:
            clauses += _sorted_out(Clause(kind, rest.strip()))
    return head.strip(), clauses


def _is_the_rules(at: str, kind: str, head: str) -> bool:
    """In `every day until friday at 9am`, the time is that of each day."""
    if kind not in ("starting", "until", "from") or at.startswith("at :"):
        return True
    return not _SETS_TIMES.search(plain(head))


def _sorted_out(clause: Clause) -> list[Clause]:
    """`from` may name weekdays, a start, or a start and an end."""
    if clause.kind != "from":
        return [clause]
    ends = re.split(" (?:to|and|through) ", clause.text, maxsplit=1)
    if len(ends) == 2 and weekdays_in(plain(days := " to ".join(ends))):
        return [Clause("on", days)]
    return [Clause(*pair) for pair in zip(("starting", "until"), ends, strict=False)]


def with_clauses(base: Repeating, clauses: list[Clause], text: str) -> Repeating | Claused:
    """The rule of `text`, whose parts the other two are."""
    rule = Claused(base, business=bool(_BUSINESS.search(text)))
    kinds = [clause.kind for clause in clauses if clause.kind != "except"]
    for kind in sorted(kind for kind in kinds if kinds.count(kind) > 1):
        raise Invalid(f"The rule has more than one {kind!r} clause. Give only one.", field="rule")
    for clause in clauses:
        rule = _with_clause(rule, clause)
    return rule if clauses or rule.business else base


def _with_clause(rule: Claused, clause: Clause) -> Claused:
    match clause.kind:
        case "window":
            _require_steps(rule.base)
            return replace(rule, window=_read_window(clause.text))
        case "on":
            return replace(rule, on=read_days(clause.text))
        case "except":
            return replace(rule, excepted=rule.excepted + read_days(clause.text))
        case "starting":
            return replace(rule, starting=read_bound(clause.text))
        case "until":
            return replace(rule, until=read_bound(clause.text))
        case "for" if re.fullmatch(LENGTH, plain(clause.text), re.ASCII):
            return replace(rule, lasting=read_length(plain(clause.text)))
        case "count" if re.fullmatch("0*[1-9][0-9]*", plain(clause.text)):
            return replace(rule, count=int(plain(clause.text)))
    raise Invalid(
        f"{quoted(clause.text)} does not say how long the rule lasts. Write such as 'for 10 days', "
        "'10 times' or 'until 2027-06-30'.",
        field="rule",
    )


def _require_steps(base: Repeating) -> None:
    is_long = isinstance(base, Elapsed) and base.seconds >= DAY
    if is_long or (isinstance(base, Periodic) and not base.times):
        raise Invalid(
            "A window needs a period of less than a day, as in 'every 15 minutes from 09:00 to "
            "17:00 on weekdays'. For one time a day, write such as 'every day at 09:00'.",
            field="rule",
        )


def _read_window(text: str) -> Window:
    ends = re.findall(_TIME, text, re.ASCII)
    window = Window(*(0 if end in ("24", "24:00") else read_time_of_day(end) for end in ends))
    could_be_pm = window.last <= window.first and all(map(has_open_half, ends))  # from 9 to 5
    if could_be_pm or any(re.search(r"[ap]\.?m", end) for end in ends):
        refuse_open_halves(ends)
    if ends[1] in ("24", "24:00") and not window.first:
        return Window(0, DAY - 1)
    if window.first == window.last:
        raise Invalid(f"The window {quoted(text)} begins where it ends.", field="rule")
    return window
