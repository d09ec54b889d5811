"""Writing and sending one mail, about one event or several."""

import asyncio
import smtplib
import socket
from collections.abc import Sequence
from email.errors import MessageError
from email.message import EmailMessage
from email.utils import formatdate
from typing import Any, NamedTuple

from tockwork_server.parts import Parts
from tockwork_server.times import iso
from tockwork_tasks.workflow.engine.rows import RunRow
from tockwork_tasks.workflow.events import templates, values
from tockwork_tasks.workflow.events.outbox import OutboxRow, Payload
from tockwork_tasks.workflow.running import site

SMTP_SECONDS = 20


class MailFailure(NamedTuple):
    message: str
    may_pass: bool


async def send(hub: Parts, run: RunRow, rows: Sequence[OutboxRow]) -> MailFailure | None:
    server = site.value(await site.read(hub), "scheduler", "mail", "smtp") or "localhost"
    try:
        refused = await asyncio.to_thread(_send, server, _message(hub, run, rows))
    except smtplib.SMTPRecipientsRefused as error:
        return _answered(min((code for code, _ in error.recipients.values()), default=550))
    except smtplib.SMTPResponseException as error:
        return _answered(error.smtp_code)
    except (ValueError, IndexError, MessageError, smtplib.SMTPNotSupportedError):
        return MailFailure("Its 'to', 'from' or 'smtp' is not an address that can be used.", False)
    except OSError as error:
        return MailFailure(f"The mail server was not reached: {error.strerror or error}.", True)
    return (
        MailFailure(f"The mail server refused {len(refused)} recipient(s).", False)
        if refused
        else None
    )


def _answered(code: int) -> MailFailure:
    return MailFailure(f"The mail server answered with code {code}.", code < 500)


def _send(server: str, message: EmailMessage) -> dict[str, Any]:
    smtp = smtplib.SMTP(server, local_hostname=socket.gethostname(), timeout=SMTP_SECONDS)
    try:
        return smtp.send_message(message)
    finally:
        smtp.close()  # a QUIT that fails must not have the mail sent again


def _message(hub: Parts, run: RunRow, rows: Sequence[OutboxRow]) -> EmailMessage:
    first, node = rows[0].what, values.of_node(hub)
    headers = {
        "Subject": f"[{_topic([row.what for row in rows])}] {run.name}",
        "From": first["from"] or f"notifications@{socket.gethostname()}",
        "To": first["to"] or node["owner"],
        "Date": formatdate(rows[0].time),
        "Message-ID": f"<{run.uuid}.{rows[0].id}@tockwork>",  # the same if a crash repeats it
        "Auto-Submitted": "auto-generated",
    }
    message = EmailMessage()
    for name, value in headers.items():
        message[name] = " ".join(value.split())
    where = "\n".join(f"{key}: {value}" for key, value in {"workflow": run.name, **node}.items())
    footer = templates.filled(first["footer"], first["values"] | node)
    text = "\n\n".join([*map(_paragraph, rows), where, footer]).strip()
    message.set_content(text, cte="7bit" if _is_plain(text) else "quoted-printable")
    return message


def _is_plain(text: str) -> bool:
    return text.isascii() and max(map(len, text.splitlines())) < 900


def _topic(events: list[Payload]) -> str:
    first, *others = {what["values"]["event"] for what in events}
    if events[1:]:
        return f"{len(events)} task events" if others else f"{len(events)} tasks {first}"
    return f"{_job(events[0])} {first}" if events[0]["id"] else f"workflow {first}"


def _paragraph(row: OutboxRow) -> str:
    found = row.what["values"]
    task = f"task: {_job(row.what)}\n" if row.what["id"] else ""
    return f"event: {found['event']}\n{task}time: {iso(row.time)}\nmessage: {found['message']}"


def _job(what: Payload) -> str:
    return f"{what['id']}/{what['submits']:02}"
