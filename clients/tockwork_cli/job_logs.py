"""Printing a job's log, and following it through the job's attempts."""

import sys
from functools import partial

import click

from tockwork.client import Client
from tockwork_cli.options import given, wants_json
from tockwork_cli.output import plain, print_json, say
from tockwork_cli.waiting import patiently


def show_log(hub: Client, id: int, attempt: int | None, tail: int | None, follow: bool) -> None:
    if not wants_json():
        (_follow_log if follow else _print_log)(hub, id, attempt, tail)
    elif follow:
        raise click.UsageError("Give --follow or --json, not both.")
    else:
        print_json(hub.job.log(id=id, **given(attempt=attempt, tail=tail)))


def _print_log(hub: Client, id: int, attempt: int | None, tail: int | None) -> None:
    first = hub.job.log(id=id, **given(attempt=attempt, tail=tail))
    _write(first["text"])
    if first["end"] < first["size"]:
        _print_from(hub, id, first["attempt"], first["end"])


def _follow_log(hub: Client, id: int, only: int | None, tail: int | None) -> None:
    """Until the job ends, or the attempt `only` does."""
    first = hub.job.log(id=id, **given(attempt=only, tail=tail))
    _write(first["text"])
    attempt, offset = max(first["attempt"], 1), first["end"]
    while True:
        # The job is looked at before its log is, so that nothing written before its end is missed.
        job = patiently(partial(hub.call, "job.wait", id=id, timeout=0.25))
        if job["attempt"] >= attempt:
            offset = _print_from(hub, id, attempt, offset)
        if only and (job["attempt"] > only or job["state"] != "running"):
            return
        if job["attempt"] > attempt:
            attempt, offset = attempt + 1, 0
            say(f"Attempt {attempt}:")
        elif job["ended"]:
            say(f"Job {id} ended: {job['state']}. {job['error'] or ''}".strip())
            return


def _print_from(hub: Client, id: int, attempt: int, offset: int) -> int:
    """Print up to the log's end, and return the offset of that."""
    while True:
        part = patiently(partial(hub.call, "job.log", id=id, attempt=attempt, offset=offset))
        _write(part["text"])
        if part["end"] in (offset, part["size"]):
            return int(part["end"])
        offset = part["end"]


def _write(text: str) -> None:
    if sys.stdout.isatty():
        text = plain(click.unstyle(text).replace("\r\n", "\n").replace("\r", "\n"), lines=True)
    sys.stdout.write(text)
    sys.stdout.flush()
