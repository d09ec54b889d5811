"""cylc message: the job's file of messages is the record, and the call only hurries the Hub."""

import json
import os
import re
import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from tockwork.client import Client
from tockwork.errors import Invalid, TockworkError
from tockwork_cli.shim.parser import Parser

CALL_SECONDS = 5
_TO_STDERR = ("WARNING", "ERROR", "CRITICAL")


def message(argv: list[str]) -> None:
    parser = Parser("message", "-- [WORKFLOW JOB] [SEVERITY:]MESSAGE ...")
    parser.add_option("-s", "-p", "--severity", "--priority", default="INFO")
    options, args = parser.parse_args(argv)
    if not args:
        parser.error("Give a message, or - to read messages from standard input.")
    if "TOCKWORK_MESSAGES" not in os.environ:
        raise Invalid("Only a task's job can send a message.")
    now = datetime.now(UTC)
    records = [_record(text, options.severity, now) for text in _texts(args)]
    _append(Path(os.environ["TOCKWORK_MESSAGES"]), records)
    for record in records:
        stream = sys.stderr if record["severity"] in _TO_STDERR else sys.stdout
        print(f"{now:%Y-%m-%dT%H:%M:%SZ} {record['severity']} - {record['message']}", file=stream)
    with suppress(TockworkError), Client(timeout=CALL_SECONDS) as hub:
        job = int(os.environ["TOCKWORK_JOB_ID"])
        hub.call("workflow.message", name=os.environ["CYLC_WORKFLOW_ID"], job=job)


def _texts(args: list[str]) -> list[str]:
    """Of three or more arguments, the first two name the job. Blank lines part those of stdin."""
    if len(args) > 2:
        workflow, job, *args = args
        own = os.environ.get("CYLC_TASK_JOB"), os.environ.get("CYLC_TASK_ID")
        if workflow != os.environ["CYLC_WORKFLOW_ID"] or job not in own:
            raise Invalid(
                "A job sends messages for itself alone. Put quotes around one message, and "
                '"$CYLC_WORKFLOW_ID" "$CYLC_TASK_JOB" before three or more.'
            )
    texts = [os.fsencode(text).decode(errors="replace") for text in args if text != "-"]
    if "-" in args:
        piped = sys.stdin.buffer.read().decode(errors="replace")
        texts += filter(str.strip, re.split(r"\n\s*\n", piped))
    return [text.strip() for text in texts]


def _record(text: str, severity: str, now: datetime) -> dict[str, str]:
    if prefixed := re.fullmatch(r"(\w+):\s*(.*)", text, re.DOTALL):
        severity, text = prefixed.groups()
    return {"time": now.isoformat(), "severity": severity, "message": text}


def _append(path: Path, records: list[dict[str, str]]) -> None:
    """In one write, so that the lines of a job's several processes do not mix."""
    try:
        with path.open("ab") as file:
            file.write("".join(json.dumps(record) + "\n" for record in records).encode())
            file.flush()
            os.fsync(file.fileno())
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
    except OSError as error:
        raise Invalid(f"The message could not be saved: {error.strerror}.") from None
