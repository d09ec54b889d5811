"""Turns a handler's template into bash. A value travels in a variable, so it is never parsed.

All that the quoting around a field decides is how to spell that variable, so that it is one word.
"""

import re
import shlex

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.events import templates

_MARK = "\0"  # stands for the $ of a value's variable, since no template holds one
_VALUE = rf"{_MARK}\{{(\w+)\}}"
_TOKEN = re.compile(
    rf"""(?P<value>\\?{_VALUE}) | \\. | \$\(\( | \$\( | \$' | <<<
    | (?P<heredoc><<-?[ \t]*(?P<end>[\w'"\\-]+))
    | (?P<comment>(?<!\S)\#[^\n]*)
    | (?P<shell>\b(?:(?:ba|da|k|z)?sh[ ]+(?:-\w+[ ]+)*-\w*c|eval)[ ]+)
      (?P<script>(?:'[^']*'|\\'|"'")+|"(?:[^"\\]|\\.)*")
    | .""",
    re.VERBOSE | re.DOTALL,
)
_HEREDOC = "<<"
_QUOTES = {'"': '"', "'": "'", "$'": "'"}
_EXPANSIONS = {"$((": "))", "$(": ")", "`": "`"}
_ENDS = _QUOTES | _EXPANSIONS | {"(": ")"}
_SPELLINGS = {'"': "{}", _HEREDOC: "{}", "$((": "{}", "'": "'\"{}\"'", "$'": "'\"{}\"$'"}


def command(template: str, values: templates.TemplateValues) -> tuple[str, dict[str, str]]:
    """The text for `bash -c`, and the variables that it needs. Raises Invalid."""
    env: dict[str, str] = {}

    def mark(value: str) -> str:
        env[name := f"TOCKWORK_VALUE_{len(env)}"] = value
        return f"{_MARK}{{{name}}}"

    marked = templates.filled(template, values, mark)
    return _Quoter(marked, env).run().replace(_MARK, "$"), env


class _Quoter:
    """Follows bash's quotes, substitutions and here-documents through a command."""

    def __init__(self, text: str, env: dict[str, str], inside: str = "") -> None:
        self._text, self._env, self._at = text, env, 0
        self._open = [inside]
        self._heredocs: list[str] = []  # the end words of those whose text is yet to come

    def run(self) -> str:
        parts = []
        while token := _TOKEN.match(self._text, self._at):
            self._at = token.end()
            parts.append(self._take(token))
        return "".join(parts)

    def _take(self, token: re.Match[str]) -> str:
        text, inside = token[0], self._open[-1]
        if token["value"]:
            return self._spelled(text, token[2])
        if (end := _ENDS.get(inside)) and self._text.startswith(end, token.start()):
            self._open.pop()
            self._at = token.start() + len(end)
            return end
        if inside not in (*_QUOTES, _HEREDOC, "$(("):
            return self._take_bare(token)
        if text.startswith("\\") and inside != "'":
            return text
        if (text in _EXPANSIONS and not inside.endswith("'")) or (text, inside) == ("(", "$(("):
            self._open.append(text)
            return text
        self._at = token.start() + 1
        return text[0]

    def _take_bare(self, token: re.Match[str]) -> str:
        text = token[0]
        if text in _ENDS:
            self._open.append(text)
        elif token["shell"]:
            return token["shell"] + self._inner_script(token["script"])
        elif token["heredoc"]:
            self._heredocs.append(token["end"])
            return text.removesuffix(token["end"]) + _unquoted(token["end"])
        elif text == "\n":
            ends, self._heredocs = self._heredocs, []
            return text + "".join(map(self._heredoc, ends))
        return text

    def _spelled(self, text: str, name: str) -> str:
        if "$((" in self._open and not re.fullmatch(r"-?[0-9]+", self._env[name]):
            raise Invalid("It does arithmetic on a value that is not a number.")
        inside, variable = self._open[-1], text.removeprefix("\\")
        backslash = "" if variable == text else "\\" if inside == "'" else "\\\\"
        return backslash + _SPELLINGS.get(inside, '"{}"').format(variable)

    def _inner_script(self, word: str) -> str:
        """What `sh -c` or `eval` is given is parsed again, so that shell must do the expanding."""
        if not word.startswith('"'):
            return shlex.quote(_Quoter(shlex.split(word)[0], self._env).run())
        script = _Quoter(word[1:-1].replace('\\"', '"'), self._env).run()
        return '"' + script.replace('"', '\\"').replace(_MARK, f"\\{_MARK}") + '"'

    def _heredoc(self, end: str) -> str:
        """One with a quoted end word expands nothing, so it becomes a plain one with escapes."""
        last = re.compile(rf"^\t*{re.escape(_unquoted(end))}$\n?|\Z", re.MULTILINE)
        found = next(last.finditer(self._text, self._at))
        body, self._at = self._text[self._at : found.start()], found.end()
        if end != _unquoted(end):
            return re.sub(r"[\\$`]", r"\\\g<0>", body) + found[0]
        return _Quoter(body, self._env, _HEREDOC).run() + found[0]


def _unquoted(word: str) -> str:
    return re.sub(r"""['"\\]""", "", word)
