"""Someone at the Hub's web page."""

import json
import re
import urllib.request

from tockwork import wire

MARKUP = "<img src=x onerror=alert(1)>"
CUT_OFF = (
    "all => all.filter(each => each.scrollWidth > each.clientWidth).map(each => each.innerText)"
)


class Visitor:
    """Opens tabs beside a blank one. `expects` has patterns of console messages that are in order."""

    def __init__(self, blank):
        self.context = blank.context
        self.expects = []
        self._blank = blank
        self._console = []
        self._origins = set()

    def open(self, url):
        self._origins.add(url.partition("/#")[0])
        page = self.context.new_page()
        page.on("console", lambda message: self._console.append(message.text))
        page.on("pageerror", lambda error: self._console.append(error.stack))
        page.goto(url)
        return page

    def leave(self):
        """Leave no tab, cookie or stored value to the next test."""
        for page in set(self.context.pages) - {self._blank}:
            page.close()
        self.context.clear_cookies()
        tools = self.context.new_cdp_session(self._blank)
        for origin in self._origins:
            what = {"origin": origin, "storageTypes": "local_storage"}
            tools.send("Storage.clearDataForOrigin", what)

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


def agree(page, verb):
    """Answer the question that the page asks first."""
    question = page.get_by_role("dialog").filter(has=button(page, "Go back"))
    button(question, verb).click()


def field(within, label):
    return within.get_by_label(label, exact=True)


def region(within, name):
    return within.get_by_role("region", name=name, exact=True)


def rows(within, table):
    return within.get_by_role("table", name=table, exact=True).locator("tbody tr")
