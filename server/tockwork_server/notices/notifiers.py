"""Apprise. It is slow to import, and what it logs or raises may hold a URL, so none of that is shown."""

import logging
import re
import smtplib
import socket
import ssl
import sys
from collections.abc import Container
from contextvars import ContextVar
from enum import StrEnum
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple
from urllib.parse import parse_qs

from tockwork_server.errors import Invalid
from tockwork_server.notices import desktop

ANSWER_SECONDS = 25  # Apprise's own 4 are too few for a busy receiver, which then gets it twice

# These act on Markdown and on mentions in what Apprise sends them as plain text.
_MARKDOWN_SERVICES = ("Discord", "Guilded", "Fluxer", "Mattermost", "Stoat")
_MARKUP = re.compile(r"(?P<link>https?://[\w/.:?=&%#~+-]+)|[\\*_~`|<>\[\]]|(?<!\S)[#+-]")
_MENTION = re.compile(r"(?<![^\W_])@(?=\w)|@(?=everyone|here)")

_BAD_MESSAGE = (400, 413, 414, 422)
_trace: ContextVar["_Trace"] = ContextVar("trace")  # Apprise hands the context on to its threads
_WORDS = {
    ConnectionRefusedError: "Its server refused the connection.",
    TimeoutError: "Its server did not answer in time.",
    ssl.SSLCertVerificationError: "Its server's certificate was not accepted.",
    socket.gaierror: "Its server's name was not found.",
    OSError: "The connection to its server failed.",
}


class FailureCause(StrEnum):
    NO_ANSWER = "no_answer"  # so the receiver may have the message already
    MESSAGE_REFUSED = "message_refused"  # this very one
    RECIPIENT_REFUSED = "recipient_refused"  # for good, and the others have the message
    OTHER = "other"


class Failure(NamedTuple):
    message: str
    cause: FailureCause = FailureCause.OTHER

    @property
    def is_final_if_repeated(self) -> bool:
        return self.cause is not FailureCause.OTHER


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
        if entry["url"].strip() != desktop.URL and _service(entry["url"]) is None:
            raise Invalid(
                f"{key!r} is not a URL that Apprise can use. 'apprise --details' lists the forms.",
                field=key,
            )


def send(url: str, title: str, body: str) -> Failure | None:
    """Send plain text, which blocks. Gives what went wrong, if anything did."""
    if url.strip() == desktop.URL:
        return None if desktop.show(title, body) else Failure(desktop.NO_DESKTOP)
    service, sender = _service(url), _apprise().Apprise()
    _set_defaults(service, given=parse_qs(url.strip().partition("?")[2]))
    if _acts_on_markdown(service):
        title, body = _as_literal(title), _as_literal(body)
    sender.add(service)
    # Apprise escapes the text for HTML, Markdown or Slack only if it is told the format.
    _trace.set(trace := _Trace())
    with sender.notify(
        body, title, body_format="text", log_callback=trace.note, log_level=logging.DEBUG
    ) as result:
        if result.success_count and not (result.failed_count or result.timeout_count):
            return None
        return trace.failure(service)


def send_test(name: str, url: str) -> Failure | None:
    return send(url, "tockwork: test", f"The notifier {name} works.")


def _set_defaults(service: Any, given: Container[str]) -> None:
    """Ours, for the options that its URL does not give."""
    apprise = _apprise()
    if "rto" not in given:
        service.socket_read_timeout = max(service.socket_read_timeout, ANSWER_SECONDS)
    has_own_limit = service.body_maxlen != apprise.NotifyBase.body_maxlen
    if "overflow" not in given and has_own_limit and service.overflow_mode == "upstream":
        service.overflow_mode = apprise.OverflowMode.TRUNCATE


def _acts_on_markdown(service: Any) -> bool:
    """Where Apprise itself sends Markdown, it has escaped the text."""
    is_text = service.resolve_format("text") == "text"
    return is_text and str(service.service_name) in _MARKDOWN_SERVICES


def _as_literal(text: str) -> str:
    """No backslash stops a mention, but a space of no width after the @ does."""
    escaped = _MARKUP.sub(lambda match: match["link"] or f"\\{match[0]}", text)
    return _MENTION.sub("@\u200b", escaped)


class _Trace:
    """Apprise says only that a send failed. But it logs each exception while it handles that."""

    def __init__(self) -> None:
        self._errors: list[BaseException] = []  # each followed by those that led to it
        self.answer = 0  # the latest HTTP status
        self._status: int | None = None  # the latest that Apprise took for a failure
        self._has_reached_some = False

    def note(self, entry: Any, service: object) -> None:
        error = sys.exception()
        if isinstance(error, OSError):  # as those of requests are, so the last answer is old news
            self.answer = 0
        while error:
            self._errors.append(error)
            error = error.__context__
        self._has_reached_some |= service is not None and entry.level == "INFO"  # a success
        if entry.level in ("WARNING", "ERROR") and self.answer >= 400:
            self._status = self.answer

    def failure(self, service: Any) -> Failure:
        from urllib3.exceptions import ReadTimeoutError

        if status := self._status:
            cause = FailureCause.MESSAGE_REFUSED if status in _BAD_MESSAGE else FailureCause.OTHER
            return Failure(f"Its server answered with HTTP status {status}.", cause)
        # Each further try of a mail would reach the recipients that are not refused once more.
        for code in filter(None, map(_smtp_code, self._errors)):
            is_partial = code >= 500 and self._has_reached_some
            cause = FailureCause.RECIPIENT_REFUSED if is_partial else FailureCause.OTHER
            return Failure(f"Its mail server answered with code {code}.", cause)
        if service.protocol == "mailto" and not self._errors:
            if not service.targets:
                return Failure("Its URL names no valid recipient.")
            return Failure(
                "Its mail server refused some recipients.", FailureCause.RECIPIENT_REFUSED
            )
        if self._has(ReadTimeoutError):
            message = "Its server was sent the message, but did not answer in time."
            return Failure(message, FailureCause.NO_ANSWER)
        found = (words for kind, words in _WORDS.items() if self._has(kind))
        return Failure(next(found, "It did not take the message. Try its URL with 'apprise -vv'."))

    def _has(self, kind: type[BaseException]) -> bool:
        return any(isinstance(error, kind) for error in self._errors)


def _note_answer(record: logging.LogRecord) -> bool:
    """Apprise keeps no response, but urllib3 logs the parts of each. None goes on to a handler."""
    match record.args:
        case (_scheme, _host, _port, _method, _path, _version, int(status), _length):
            if trace := _trace.get(None):
                trace.answer = status
    return False


def _smtp_code(error: BaseException) -> int | None:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return min(code for code, _ in error.recipients.values())
    return error.smtp_code if isinstance(error, smtplib.SMTPResponseException) else None


def _service(url: str) -> Any:
    try:
        return _apprise().Apprise.instantiate(url.strip())
    except Exception:
        return None


@cache
def _apprise() -> ModuleType:
    for name in ("apprise", "urllib3"):
        logging.getLogger(name).propagate = False
    logging.getLogger("apprise").setLevel(logging.DEBUG)  # at which it gives a failure's cause
    logging.getLogger("urllib3.connectionpool").setLevel(logging.DEBUG)
    logging.getLogger("urllib3.connectionpool").addFilter(_note_answer)
    import apprise

    return apprise
