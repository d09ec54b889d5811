"""One exception for each kind of error that a call can meet."""

from typing import Any, ClassVar, Self


class TockworkError(Exception):
    """`field` names the argument at fault, and `hint` is the message's advice, where known.

    `data["code"]` says what is the case, and `actions` are calls that mend it.
    """

    kind: ClassVar[str] = "internal"
    code: int = -32603

    def __init__(self, message: str, /, **data: Any) -> None:
        self.field: str | None = data.get("field")
        self.hint: str | None = data.get("hint")
        self.message = f"{message} {self.hint}" if self.hint else message
        self.data: dict[str, Any] = {"kind": self.kind, "code": self.kind, "actions": [], **data}
        self.actions: list[dict[str, Any]] = self.data["actions"]
        super().__init__(self.message)

    @classmethod
    def verbatim(cls, message: str, /, **data: Any) -> Self:
        """With a message that holds its hint already, as the Hub's do."""
        error = cls(message, **data)
        error.message, error.args = message, (message,)
        return error

    def as_json(self) -> dict[str, Any]:
        """The JSON-RPC error object."""
        return {"code": self.code, "message": self.message, "data": self.data}


class Invalid(TockworkError):
    kind, code = "invalid", -32602


class NotFound(TockworkError):
    kind, code = "not_found", -32001


class Conflict(TockworkError):
    kind, code = "conflict", -32002


class Forbidden(TockworkError):
    kind, code = "forbidden", -32003


class ReadOnly(TockworkError):
    kind, code = "read_only", -32004


class TooLarge(TockworkError):
    kind, code = "too_large", -32005


class Unavailable(TockworkError):
    kind, code = "unavailable", -32006


class NoHub(Unavailable):
    """No Hub was reached, so the call was not sent. It is safe to repeat."""


class AnswerLost(Unavailable):
    """The call was sent and no answer came. It may have taken effect."""


class Internal(TockworkError):
    """A fault in the Hub. Its log has the details."""


class NoRetry(Exception):
    """For a job's function to raise. The job fails for good, whatever retries it has left."""

    tockwork_retry = False


_BY_KIND = {each.kind: each for each in TockworkError.__subclasses__()}


def from_json(error: dict[str, Any]) -> TockworkError:
    """The exception for a JSON-RPC error object of the Hub's."""
    data = error["data"]
    exception = _BY_KIND.get(data["kind"], TockworkError).verbatim(error["message"], **data)
    exception.code = error["code"]
    return exception
