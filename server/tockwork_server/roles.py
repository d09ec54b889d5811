"""Who is calling, and what that allows."""

from dataclasses import dataclass, replace

from tockwork_server.errors import Forbidden
from tockwork_server.trail import Trail

ROLES = ("read", "operate", "admin")
_RANKS = {role: rank for rank, role in enumerate(ROLES)}

CHAT_MARK = " (chat)"


@dataclass(frozen=True, slots=True)
class Caller:
    name: str
    role: str
    scope: str | None = None  # the one workflow that a job's own token may touch
    in_chat: bool = False  # as the caller says; it is audited, and keeps the caller from approving
    trail: Trail = ()
    in_job: bool = False  # it has shown a running job's key
    via_job: bool = False  # as the caller says, whatever its token; it keeps it from approving

    def may(self, role: str) -> bool:
        return _RANKS[self.role] >= _RANKS[role]

    def require(self, role: str, what: str, *, field: str | None = None) -> None:
        if not self.may(role):
            raise Forbidden(
                f"{what} needs the {role} role, and this call has {self.role}. "
                "Ask the Hub's owner.",
                field=field,
                role=role,
            )

    def require_unscoped(self, what: str) -> None:
        if self.scope is not None:
            raise Forbidden(f"A job's token is good only for its own workflow, and not for {what}.")

    def at_most(self, role: str) -> "Caller":
        return replace(self, role=role) if role != self.role and self.may(role) else self
