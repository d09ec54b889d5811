"""The README and the pages of docs/, read as Markdown."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]


class Block(NamedTuple):
    """`mark` is the text of the HTML comment just above it, if there is one."""

    line: int
    language: str
    text: str
    mark: str


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(page):
    """Its code blocks. An indented one counts as shell lines."""
    mark = ""
    for token in _tokens(page):
        if token.type in ("fence", "code_block"):
            language = token.info if token.type == "fence" else "sh"
            yield Block(token.map[0] + 1, language, token.content, mark)
        comment = token.type == "html_block" and re.fullmatch(r"<!-- (.*) -->\n", token.content)
        mark = comment[1] if comment else ""


def links(page):
    """The targets of its links and images."""
    parts = [part for token in _tokens(page) for part in token.children or ()]
    return [part.attrs[key] for part in parts for key in ("href", "src") if key in part.attrs]


def anchors(page):
    """Those of its headings, as GitHub makes them."""
    tokens = _tokens(page)
    titles = [
        tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"
    ]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}
