"""A reader can reach every page, and no link leads nowhere."""

from functools import cache
from urllib.parse import urlsplit

import pytest

from tests.support.manual import PAGES, README, ROOT, anchors, links

anchors_of = cache(anchors)


def resolves(page, link):
    target = urlsplit(link)
    path = (page.parent / target.path).resolve() if target.path else page
    if not (path.exists() and path.is_relative_to(ROOT.resolve())):
        return False
    return not target.fragment or target.fragment in anchors_of(path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_anchor_resolves(page):
    inside = [link for link in links(page) if not urlsplit(link).scheme]
    assert [link for link in inside if not resolves(page, link)] == []


@pytest.mark.parametrize("link", ["docs/nothing.md", "docs/jobs.md#nothing", "#nothing", ".."])
def test_a_broken_link_is_noticed(link):
    assert not resolves(README, link)


def test_the_readme_lists_every_page():
    table = README.read_text("utf-8").partition("## The manual")[2]
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in table] == []
