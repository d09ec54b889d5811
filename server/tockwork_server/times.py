"""Stored times, which are seconds since the epoch, as callers see them."""

from datetime import UTC, datetime, tzinfo


def iso(moment: float | None, zone: tzinfo = UTC) -> str | None:
    if moment is None:
        return None
    precision = "seconds" if moment == int(moment) else "milliseconds"
    return datetime.fromtimestamp(moment, zone).isoformat(timespec=precision)
