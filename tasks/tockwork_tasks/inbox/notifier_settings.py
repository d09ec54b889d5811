"""Editing the notifiers in tockwork.toml, with its comments and layout kept."""

from difflib import SequenceMatcher
from pathlib import Path

import tomlkit

from tockwork_server import settings
from tockwork_server.errors import Conflict, Invalid, NotFound, did_you_mean, quoted
from tockwork_server.home import Home, publish


class NotifierSettings:
    def __init__(self, folder: Path) -> None:
        self._home = Home(folder)
        self.path = self._home.settings

    def urls(self) -> dict[str, str]:
        """By name, those in force: with none in the file, the desktop."""
        return {name: each["url"] for name, each in settings.read(self.path)["notifiers"].items()}

    def url_of(self, name: str) -> str:
        urls = self.urls()
        if name not in urls:
            raise NotFound(f"No notifier is named {quoted(name)}.{did_you_mean(name, urls)}")
        return urls[name]

    def require_free(self, name: str) -> None:
        if name in self._read().get("notifiers", {}):
            raise Conflict(f"There is a notifier named {quoted(name)} already. Remove it first.")

    def add(self, name: str, url: str) -> None:
        self.write(self.text_with(name, url))

    def remove(self, name: str) -> None:
        self.write(self.text_without(name))

    def text_with(self, name: str, url: str) -> str:
        self.require_free(name)
        document = self._read()
        table = tomlkit.dumps({"notifiers": {name: {"url": url}}})
        if isinstance(inline := document.get("notifiers"), tomlkit.items.InlineTable):
            inline[name] = {"url": url}
            text = document.as_string()
        else:  # at the end, where it parts no comment from what that describes
            text = f"{document.as_string().rstrip()}\n\n{table}".lstrip("\n")
        return _checked(text)

    def text_without(self, name: str) -> str:
        self.url_of(name)
        document = self._read()
        if name not in document.get("notifiers", {}):
            raise Conflict(
                "The desktop is used only while no notifier is set. Add one, or start the Hub with "
                "TOCKWORK_DESKTOP=off."
            )
        before = document.as_string()
        del document["notifiers"][name]
        return _checked(_with_comments(before, document.as_string()))

    def _read(self) -> tomlkit.TOMLDocument:
        self.urls()  # a mistake in the file gets the Hub's own words
        return tomlkit.parse(self.path.read_text("utf-8-sig") if self.path.exists() else "")

    def write(self, text: str) -> None:
        self._home.make_private()
        try:
            publish(self.path.resolve(), text.rstrip()).close()
        except OSError as error:
            raise Invalid(f"{self.path} cannot be written: {error.strerror}.") from error


def _checked(text: str) -> str:
    settings.parse(text)
    return text


def _with_comments(before: str, after: str) -> str:
    """tomlkit deletes with a table the comments below it, which describe the next one."""
    old, new = before.splitlines(), after.splitlines()
    lines = []
    for change, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if change != "equal":
            lines += [line for line in old[i:j] if line.lstrip().startswith("#")]
        lines += new[k:m]
    return "\n".join(lines)
