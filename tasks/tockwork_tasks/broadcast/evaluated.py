"""Which variables a workflow's own text evaluates. It sees the usual forms, and no called file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tockwork_tasks.loaders import is_loader

# Every word after one of these is code. A job's own broadcast is evaluated, like a script.
_EVALUATORS = {"eval", "trap", "ssh", "alias", "xargs", "cylc broadcast", "tockwork broadcast"}
# The next word that is none of these is a program, or a program's text.
_LEADS_IN = re.compile(
    r"if|then|elif|else|while|until|do|time|exec|command|env|nohup|nice|sudo|source|[.!{(]|-.*"
    r"|export|local|declare|readonly"
    r"|(.*/)?((ba|da|k|z)?sh|python[\d.]*|perl|ruby|node|Rscript|g?awk|sed)"
)
_HERE_DOCUMENT = re.compile(r"<<-? ?(['\"]?)(\w+)\1([^\n]*)\n(.*?)(?:^[ \t]*+\2$|\Z)", re.S | re.M)
_TEST_OR_SUM = re.compile(r"\[\[ [^\n]{0,500}? \]\]|\(\([^\n]{0,500}?\)\)")
_SUBSTITUTION = re.compile(r"[$<]\((?!\()(?=([^()]*+))|`([^`]*+)`")
_TOKEN = re.compile(
    r"""\#[^\n]*|[;&|\n(){]|(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|\\.|\$?\([^()]*+\)|[<>]&|[^\s;&|)])++""",
    re.S,
)
_ASSIGNMENT = re.compile(r"(\w+)\+?=(.*)", re.S)
_REFERENCE = re.compile(r"\$\{?!?(\w+)")
_INDIRECT = re.compile(r"\$\{(?=!\w+[^\w\[]|\w+@P)!?(\w+)")
_COMPARE = "-(?:eq|ne|lt|le|gt|ge)"
_SUM = re.compile(
    r"\(\((.{0,500}?)\)\)|\$\[([^\]]*+)"
    r"|\b(?:let|(?:declare|local|typeset) -\w*i\w*) ([^;\n]*+)"
    r"|\$\{\w++(?:\[|:(?![-=+?]))([^}]*+)"  # an index, or the bounds of a part
    rf"|(?<!\S)(\S++ ++{_COMPARE} ++\S++)(?=[^\n]*? \]\])",
    re.S,
)


class Evaluated(NamedTuple):
    """Each set also has the variables that go into its own."""

    as_code: set[str]
    in_sums: set[str]


def evaluated(scripts: Iterable[str], variables: Iterable[tuple[str, str]]) -> Evaluated:
    sources: dict[str, set[str]] = defaultdict(set)
    code: set[str] = set()
    sums: set[str] = set()
    texts = set(scripts)
    for name, value in set(variables):
        if "$" in value:
            sources[name].update(_REFERENCE.findall(value))
            texts.add(f': "{value}"')
    for text in texts:
        code.update(_INDIRECT.findall(text))
        sums.update(re.findall(r"\w+", " ".join(map("".join, _SUM.findall(text)))))
        for words in _commands(text) if "$" in text else ():
            code.update(_REFERENCE.findall(_program(words)))
            for match in filter(None, map(_ASSIGNMENT.fullmatch, words)):
                sources[match[1]].update(_REFERENCE.findall(match[2]))
    code.update(filter(is_loader, sources))
    return Evaluated(_with_sources(code, sources), _with_sources(sums, sources))


def _with_sources(names: set[str], sources: dict[str, set[str]]) -> set[str]:
    pending = list(names)
    while pending:
        fresh = sources.get(pending.pop(), set()) - names
        names |= fresh
        pending += fresh
    return names


def _commands(script: str) -> Iterator[list[str]]:
    script = _HERE_DOCUMENT.sub(_as_argument, script.replace("\\\n", " "))
    inner = ["".join(groups) for groups in _SUBSTITUTION.findall(script)]
    for text in (script, *inner):
        words: list[str] = []
        for token in (*_TOKEN.findall(_TEST_OR_SUM.sub(":", text)), ";"):
            if token in ";&|\n){":
                yield words
                words = []
            elif not token.startswith("#"):
                words.append(token)


def _as_argument(document: re.Match[str]) -> str:
    """To `bash <<END` the text is a program, and to `cat <<END` it is not."""
    names = () if document[1] else _REFERENCE.findall(document[4])
    return ' "' + "".join(f"${name} " for name in names) + '"' + document[3]


def _program(words: list[str]) -> str:
    """The part of a command that says what runs."""
    for index, word in enumerate(words):
        if word in _EVALUATORS or " ".join(words[index : index + 2]) in _EVALUATORS:
            return " ".join(words[index:])
        if not (_ASSIGNMENT.fullmatch(word) or _LEADS_IN.fullmatch(word)):
            return word
    return ""
