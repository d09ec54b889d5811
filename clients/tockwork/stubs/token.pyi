"""token.* as methods.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from typing import Literal

from tockwork.results.token import TokenCreate, TokenList, TokenRevoke

class Tasks:
    def create(self, *, name: str, role: Literal["read", "operate", "admin"]) -> TokenCreate:
        """Make a bearer token. It is shown this once. A name that a live token has is refused."""

    def list(self, *, limit: int = ..., cursor: str = ...) -> TokenList:
        """List the live tokens, without their secrets."""

    def revoke(self, *, name: str) -> TokenRevoke:
        """End a token at once. The schedules and jobs that it stored go on; audit.list with its
        name as caller finds them. The owner's token cannot be revoked."""
