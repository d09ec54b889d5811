"""Someone at the Hub's web page."""

import json
import re
import urllib.request

from tests.support.waiting import PATIENCE
from tockwork import wire

MARKUP = "<img src=x onerror=alert(1)>"


class Visitor:
    """One browser profile. `expects` lists patterns of the console messages that are in order."""

    def __init__(self, browser):
        self.context = browser.new_context(viewport={"width": 1280, "height": 900})
        self.context.set_default_timeout(PATIENCE * 1000)
        self.expects = []
        self._console = []
        self.context.on("console", lambda message: self._console.append(message.text))
        self.context.on("weberror", lambda failure: self._console.append(failure.error.stack))

    def open(self, url):
        page = self.context.new_page()
        page.goto(url)
        return page

    def sign_in(self, hub, token=None):
        headers = wire.headers(token or hub.token, None)
        request = urllib.request.Request(f"{hub.url}/session/code", b"{}", headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            page = self.open(f"{hub.url}/#code={json.load(answer)['result']['code']}")
        page.get_by_role("heading", name="Schedules", exact=True).wait_for()
        return page

    def complaints(self):
        return [
            text for text in self._console if not any(re.search(ok, text) for ok in self.expects)
        ]


def go(page, place):
    page.goto(f"{page.url.partition('#')[0]}#/{place}")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def field(within, label):
    return within.get_by_label(label, exact=True)


def region(within, name):
    return within.get_by_role("region", name=name, exact=True)


def rows(within, table):
    return within.get_by_role("table", name=table, exact=True).locator("tbody tr")
