"""Which variables a workflow's own text evaluates. It sees the usual forms, and no called file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from tockwork_tasks.loaders import is_loader

# Every word after one of these is code. A job's own broadcast is evaluated, like a script.
_EVALUATORS = {
    *("eval", "trap", "ssh", "alias", "xargs", "parallel", "watch"),
    *("cylc broadcast", "tockwork broadcast"),
}
_INTERPRETER = re.compile(r"(.*/)?((ba|da|a|k|z|fi|t?c)?sh|python[\d.]*|perl|ruby|node|Rscript)")
# The next word that is none of these is a program, or a program's text.
_LEADS_IN = re.compile(
    r"if|then|elif|else|while|until|do|command|builtin|source|<<<|[.!{(]|-.*"
    rf"|export|local|declare|readonly|(.*/)?(g?awk|sed)|{_INTERPRETER.pattern}"
)
# These take options, and then a command. The first three have an operand before it.
_LAUNCHER = re.compile(
    r"(?:.*/)?(?:(timeout|flock|taskset)|time|exec|env|nohup|(?:io)?nice|sudo|setsid|stdbuf"
    r"|numactl|srun|aprun|mpirun|mpiexec)"
)
_CODE_FOLLOWS = re.compile(r"-[a-z]*c|-e")
_HERE_DOCUMENT = re.compile(
    r"<<-? ?(['\"]?)(\w++)\1([^\n]*+)\n?(.*?)(?:^[ \t]*+\2$|\Z)", re.S | re.M
)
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
    as_numbers: set[str]


def evaluated(scripts: Iterable[str], variables: Iterable[tuple[str, str]]) -> Evaluated:
    sources: dict[str, set[str]] = defaultdict(set)
    code: set[str] = set()
    numbers: set[str] = set()
    texts = set(scripts)
    for name, value in set(variables):
        if "$" in value:
            sources[name].update(_REFERENCE.findall(value))
            texts.add(f': "{value}"')
    for text in texts:
        code.update(_INDIRECT.findall(text))
        numbers.update(re.findall(r"\w+", " ".join(map("".join, _SUM.findall(text)))))
        for words in _commands(text) if "$" in text else ():
            program, options = _launched(words)
            code.update(_REFERENCE.findall(" ".join([program, *_given_as_code(words)])))
            numbers.update(_REFERENCE.findall(" ".join(options)))
            for name, value in _assignments(words):
                sources[name].update(_REFERENCE.findall(value))
    code.update(filter(is_loader, sources))
    return Evaluated(_with_sources(code, sources), _with_sources(numbers, sources))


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
        piped: list[str] = []
        for token in (*_TOKEN.findall(_TEST_OR_SUM.sub(":", text)), ";"):
            if token in ";&|\n){":
                yield words
                if any(map(_INTERPRETER.fullmatch, words)) and not _launched(words)[0]:
                    yield ["eval", *piped]  # it reads its program from the pipe
                    piped = []
                piped += words
                words, piped = [], piped if token == "|" and words else []
            elif not token.startswith("#"):
                words.append(token)


def _as_argument(document: re.Match[str]) -> str:
    """To `bash <<END` the text is a program, and to `cat <<END` it is not."""
    names = () if document[1] else _REFERENCE.findall(document[4])
    return ' "' + "".join(f"${name} " for name in names) + '"' + document[3]


def _assignments(words: list[str]) -> Iterator[tuple[str, str]]:
    for match in filter(None, map(_ASSIGNMENT.fullmatch, words)):
        yield match[1], match[2]
    if "for" in words[:2] and (rest := words[words.index("for") + 1 :]):
        yield rest[0], " ".join(rest)


def _launched(words: list[str]) -> tuple[str, list[str]]:
    """The part of a command that says what runs, and what its launchers get before that.

    Bash splits `mpirun -n $N model` at the blanks in N, so there only a number is harmless.
    """
    options: list[str] = []
    is_launched, operands = False, 0
    for index, word in enumerate(words):
        if word in _EVALUATORS or " ".join(words[index : index + 2]) in _EVALUATORS:
            return " ".join(words[index:]), options
        if launcher := _LAUNCHER.fullmatch(word):
            is_launched, operands = True, int(bool(launcher[1]))
        elif is_launched and word.startswith("-"):
            options.append(word)
        elif _ASSIGNMENT.fullmatch(word) or _LEADS_IN.fullmatch(word):
            is_launched = is_launched and not _INTERPRETER.fullmatch(word)
        elif is_launched and re.fullmatch(r"-[^=\d]+", words[index - 1]):
            options.append(word)
        elif operands:
            options.append(word)
            operands = 0
        else:
            return word, options
    return "", options


def _given_as_code(words: list[str]) -> Iterator[str]:
    """The word after `bash -c`, `perl -e`, `find -exec` and the like, wherever that stands."""
    is_interpreted = False
    for word, following in pairwise(words):
        if word in ("-exec", "-execdir") or (is_interpreted and _CODE_FOLLOWS.fullmatch(word)):
            yield following
        elif word.endswith((".py", ".sh", ".pl", ".rb", ".js", ".R")):
            is_interpreted = False  # the options that follow are that file's
        is_interpreted = is_interpreted or bool(_INTERPRETER.fullmatch(word))
