"""Apprise. It is slow to import, and what it logs or raises may hold a URL, so none of that is shown."""

import logging
import re
from functools import cache
from types import ModuleType
from typing import Any

from tockwork_server.errors import Invalid

_HTTP_STATUS = re.compile(r"error=([45]\d\d)\b")
_SMTP_STATUS = re.compile(r"Exception: .*?\(([45]\d\d), b")
_CAUSES = {
    "refused": "Its server refused the connection.",
    "timed out": "Its server did not answer in time.",
    "certificate": "Its server's certificate was not accepted.",
    "name or service|name resolution|nodename": "Its server's name was not found.",
    "no email recipients": "Its URL names no valid recipient.",
    "connection error": "The connection to its server failed.",
}


def check(section: object) -> None:
    """Refuse a bad `[notifiers]`. This comes before the schema, whose complaints quote values."""
    shape = 'Write [notifiers.NAME], and under it url = "...".'
    if not isinstance(section, dict):
        raise Invalid(f"'notifiers' must be a table. {shape}", field="notifiers")
    for name, entry in section.items():
        if "://" in name:
            raise Invalid(f"A notifier's name must not be a URL. {shape}", field="notifiers")
        key = f"notifiers.{name}.url"
        if not (isinstance(entry, dict) and isinstance(entry.get("url"), str)):
            raise Invalid(f"{key!r} is missing, or is not text. {shape}", field=key)
        if _service(entry["url"]) is None:
            raise Invalid(
                f"{key!r} is not a URL that Apprise can use. `apprise --details` lists the forms.",
                field=key,
            )


def send(url: str, title: str, body: str) -> str | None:
    """Send plain text, which blocks. Gives what went wrong, if anything did."""
    sender = _apprise().Apprise()
    sender.add(_service(url))
    # Apprise escapes the text for HTML, Markdown or Slack only if it is told the format.
    with sender.notify(body, title, body_format="text", log_level=logging.DEBUG) as result:
        if result.success_count and not (result.failed_count or result.timeout_count):
            return None
        return _cause("\n".join(entry.message for entry in result.logs() if _is_fault(entry)))


def _is_fault(entry: Any) -> bool:
    return bool(entry.level != "DEBUG" or entry.message.startswith("Socket Exception"))


def _cause(logged: str) -> str:
    if status := _HTTP_STATUS.search(logged):
        return f"Its server answered with HTTP status {status[1]}."
    if status := _SMTP_STATUS.search(logged):
        return f"Its mail server answered with code {status[1]}."
    found = (words for sign, words in _CAUSES.items() if re.search(sign, logged, re.IGNORECASE))
    return next(found, "It did not take the message. Try its URL with `apprise -vv`.")


def _service(url: str) -> Any:
    try:
        return _apprise().Apprise.instantiate(url.strip())
    except Exception:
        return None


@cache
def _apprise() -> ModuleType:
    for name in ("apprise", "urllib3"):
        logging.getLogger(name).propagate = False
    import apprise

    return apprise
