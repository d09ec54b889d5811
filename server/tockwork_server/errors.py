"""The errors that a caller may see. Any other exception is logged and reported as internal."""

import difflib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, ClassVar

from tockwork_server import advice
from tockwork_server.advice import Action


class Refusal(Exception):
    """A call that changed nothing. The message says what is wrong and how to mend it.

    The `details` go in the error's `data`. Among them, `code` is a finer word than the kind.
    """

    kind: ClassVar[str]
    code: ClassVar[int]  # JSON-RPC's
    status: ClassVar[int]

    def __init__(
        self,
        message: str,
        *,
        field: str | None = None,
        actions: Sequence[Action] = (),
        **details: Any,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.actions = actions
        self.details = details

    def within(self, place: str) -> "Refusal":
        """The same refusal, for a part of a larger input."""
        field = f"{place}.{self.field}" if self.field else place
        message = f"{place}: {self.message}"
        return type(self)(message, field=field, actions=self.actions, **self.details)

    def as_json(self) -> dict[str, Any]:
        """The JSON-RPC error object."""
        actions = advice.as_json(self.actions)
        data = {"kind": self.kind, "code": self.kind, "actions": actions, **self.details}
        if self.field is not None:
            data["field"] = self.field
        return {"code": self.code, "message": self.message, "data": data}


class Invalid(Refusal):
    kind, code, status = "invalid", -32602, 400


class NotFound(Refusal):
    kind, code, status = "not_found", -32001, 404


class UnknownTask(NotFound):
    code = -32601


class Conflict(Refusal):
    kind, code, status = "conflict", -32002, 409


class Forbidden(Refusal):
    kind, code, status = "forbidden", -32003, 403


class Unauthenticated(Forbidden):
    status = 401


class ReadOnly(Refusal):
    kind, code, status = "read_only", -32004, 503


class TooLarge(Refusal):
    kind, code, status = "too_large", -32005, 413


class Unavailable(Refusal):
    kind, code, status = "unavailable", -32006, 503


class Internal(Refusal):
    """Stands in for an unexpected exception, whose text might hold a path or a secret."""

    kind, code, status = "internal", -32603, 500

    def __init__(self) -> None:
        super().__init__("The Hub hit an internal error. Its log has the details.")


@contextmanager
def in_field(field: str) -> Iterator[None]:
    """Name the argument or setting that an `Invalid` from the block is about."""
    try:
        yield
    except Invalid as error:
        raise Invalid(error.message, field=field, actions=error.actions, **error.details) from None


def quoted(text: object, limit: int = 80) -> str:
    """A caller's text, cut short enough to stand in a message."""
    shown = str(text)
    return repr(shown if len(shown) <= limit else shown[:limit] + "...")


def did_you_mean(name: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence, with a leading space, that offers the nearest known name; or nothing."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name[:200].casefold(), by_folded, n=1, cutoff=cutoff)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def first_few(names: Collection[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(islice(names, most)) + more
