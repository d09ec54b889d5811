"""A real Chromium on a real Hub. Anything that a page writes to its console fails the test."""

import pytest
from playwright.sync_api import expect

from scripts import chromium
from tests.support.missing import missing
from tests.support.pages import Visitor
from tests.support.waiting import PATIENCE

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def browser():
    """One for each file: while Playwright runs, its thread can run no test that is a coroutine."""
    with chromium.launched(chromium.find() or missing("Chromium")) as launched:
        yield launched


@pytest.fixture
def visitor(browser):
    visitor = Visitor(browser)
    yield visitor
    visitor.context.close()
    assert visitor.complaints() == []


@pytest.fixture
def page(visitor, served):
    """Signed in to the file's Hub, as its owner."""
    return visitor.sign_in(served)


@pytest.fixture
def hub(served):
    return served.client
