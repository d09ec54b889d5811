"""A real Chromium on a real Hub. Anything that a page writes to its console fails the test."""

import pytest
from playwright.sync_api import expect

from scripts import chromium
from tests.support.missing import missing
from tests.support.pages import Visitor
from tests.support.waiting import PATIENCE

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def window(whole_system):
    """One for each file: while Playwright runs, its thread can run no test that is a coroutine.

    A window costs far more than a tab, so this blank tab keeps one open for the tests' tabs.
    """
    with chromium.launched(chromium.find() or missing("Chromium")) as browser:
        context = browser.new_context(viewport={"width": 1280, "height": 900})
        context.set_default_timeout(PATIENCE * 1000)
        yield context.new_page()


@pytest.fixture
def visitor(window):
    visitor = Visitor(window)
    yield visitor
    visitor.leave()
    assert visitor.complaints() == []


@pytest.fixture
def page(visitor, served):
    """Signed in to the file's Hub, as its owner."""
    return visitor.sign_in(served)


@pytest.fixture
def hub(served):
    return served.client
