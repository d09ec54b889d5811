"""Stored times, which are seconds since the epoch, as callers see them."""

from datetime import UTC, datetime, tzinfo

_YEAR_9000 = datetime(9000, 1, 1, tzinfo=UTC).timestamp()
_ERA = 146_097 * 86_400  # 400 years, after which the calendar repeats


def iso(moment: float | None, zone: tzinfo = UTC) -> str | None:
    if moment is None:
        return None
    precision = "seconds" if moment == int(moment) else "milliseconds"
    if moment < _YEAR_9000:
        return datetime.fromtimestamp(moment, zone).isoformat(timespec=precision)
    eras, rest = divmod(moment, _ERA)  # a workflow can wait until after the last year of `datetime`
    near = datetime.fromtimestamp(rest, zone)
    year = near.year + 400 * int(eras)
    return f"{'+' if year > 9999 else ''}{year}{near.isoformat(timespec=precision)[4:]}"
