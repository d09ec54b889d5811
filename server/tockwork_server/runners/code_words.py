"""Finds the words of a command line that a well-known program runs as code."""

import re
from collections.abc import Callable, Iterator
from functools import partial

_Words = list[str]


def code_in(argv: _Words) -> Iterator[str]:
    """Any word may be the program, since a wrapper such as sudo or timeout may come first."""
    for at, word in enumerate(argv):
        for names, find in _PROGRAMS.items():
            if re.fullmatch(rf"(?:{names})[\d.]*", word.rpartition("/")[2]):
                yield from find(argv[at + 1 :])


def _operand(valued: str, words: _Words) -> int:
    """Where the options end. The `valued` ones take the next word."""
    at = 0
    while at < len(words) and words[at].startswith(("-", "+")):
        at += 2 if re.fullmatch(valued, words[at]) else 1
    return at


def _shell(words: _Words) -> _Words:
    at = _operand(r"[-+][a-zA-Z]*[oO]|--rcfile", words)
    has_script = any(re.fullmatch(r"-\w*c\w*|--command", word) for word in words[:at])
    return words[at : at + 1] if has_script else []


def _values(flags: str, words: _Words) -> _Words:
    """What follows each of the flags, in its word or the next."""
    return [
        word[flag.end() :] or "".join(words[at + 1 : at + 2])
        for at, word in enumerate(words)
        if (flag := re.match(flags, word))
    ]


def _before_file(flags: str, valued: str, words: _Words) -> _Words:
    """The options after a script's file are the script's own."""
    return _values(flags, words[: _operand(f"{flags}|{valued}", words)])


def _filter(flags: str, valued: str, words: _Words) -> _Words:
    """The first operand is the program, unless an option gives one."""
    given = _values(flags, words)
    if given or _values("-f|--file", words):
        return given
    return words[_operand(valued, words) :][:1]


def _ssh(words: _Words) -> _Words:
    """The far shell reads all after the host, and an option can name a command."""
    host = _operand(r"-\w*[BbcDEeFIiJLlmOoPpQRSWw]", words)
    return _values("-o", words[:host]) + words[host + 1 :]


def _sqlite(words: _Words) -> _Words:
    database = _operand(r"--?(?:cmd|init|separator|newline|nullvalue|vfs)", words)
    return _values("--?cmd", words) + words[database + 1 :]


def _wrapper(words: _Words) -> _Words:
    """The program that it starts."""
    at = _operand(r"-[ugnskcC]|--(?:user|group|signal|adjustment|chdir|unset)", words)
    program = [word for word in words[at:] if not re.fullmatch(r"\w+=.*|[\d.]+[smhd]?", word)][:1]
    return program + _values("-S|--split-string", words[:at])


_PROGRAMS: dict[str, Callable[[_Words], _Words]] = {
    "(?:ba|da|a|k|z|fi|t?c)?sh": _shell,
    "python|pypy": partial(_before_file, r"-[BEIOPSbdiqsu]*c", "-[WX]"),
    "perl": partial(_before_file, r"-[\dalnpstwTW]*[eE]", "-I"),
    "ruby": partial(_before_file, r"-[alnpw]*e", "-[IrC]"),
    "node|nodejs": partial(_before_file, "-pe|-[ep]|--eval|--print", "-r|--require"),
    "Rscript|R|lua|luajit": partial(_before_file, "-e", "-l"),
    "julia": partial(_before_file, "-[eE]|--eval|--print", "-[tpLJ]|--threads"),
    "php": partial(_before_file, "-[rBRE]", "-[dc]"),
    "[gmn]?awk": partial(_filter, "-e|--source", "-[Fv]"),
    "g?sed": partial(_filter, "-[nErsz]*e|--expression", "-l"),
    "psql|su|runuser|flock": partial(_values, "-[AaeqtXxl]*c|--command"),
    "mysql|mariadb": partial(_values, "-[BNsrtv]*e|--execute"),
    "sqlite": _sqlite,
    "ssh": _ssh,
    "env|sudo|doas|timeout|nice|ionice|nohup|setsid|time": _wrapper,
}
