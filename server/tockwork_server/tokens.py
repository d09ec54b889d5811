"""Bearer tokens. The store holds only their digests."""

import hashlib
import secrets
import time

import sqlalchemy as sa

from tockwork_server import events
from tockwork_server.errors import Invalid, Unauthenticated
from tockwork_server.home import Home, publish
from tockwork_server.roles import Caller
from tockwork_server.store.store import Store
from tockwork_server.store.transaction import Reader, Row, Tx
from tockwork_server.tables import tokens

OWNER = "admin"
SHORTEST = 16
REMEMBER = 1.0  # seconds for which a token revoked on another node may still be taken here

_BY_DIGEST = sa.select(tokens).where(tokens.c.digest == sa.bindparam("digest"))
_ADD = tokens.insert()
_REMOVE = tokens.delete().where(tokens.c.digest == sa.bindparam("digest"))


class Tokens:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: dict[str, tuple[Caller, float]] = {}
        self._revocations = 0

    async def caller(self, secret: str) -> Caller:
        return await self.holder(digest_of(secret))

    async def holder(self, digest: str) -> Caller:
        caller, until = self._known.get(digest, (None, 0.0))
        if caller and time.monotonic() < until:
            return caller
        revocations = self._revocations
        row = await self._store.read(lambda db: _find(db, digest))
        if row is None or row.revoked is not None:
            self._known.pop(digest, None)
            raise Unauthenticated(
                "The token is unknown or revoked. The owner's is in the file 'token' in the base "
                "folder, and an admin can make others."
            )
        caller = Caller(row.name, row.role, row.scope)
        if revocations == self._revocations:
            self._known[digest] = caller, time.monotonic() + REMEMBER
        return caller

    def add(self, tx: Tx, holder: Caller, secret: str) -> None:
        """Store a token in place of any other of that name."""
        self.revoke(tx, holder.name)
        row = {"name": holder.name, "role": holder.role, "scope": holder.scope, "created": tx.now}
        tx.run(_ADD, {"digest": digest_of(secret), **row})

    def remove(self, tx: Tx, secret: str) -> None:
        """Unlike `revoke`, it leaves no trace."""
        digest = digest_of(secret)
        tx.run(_REMOVE, {"digest": digest})
        tx.after_commit(lambda: self._known.pop(digest, None))

    def revoke(self, tx: Tx, name: str) -> bool:
        live = tokens.update().where(tokens.c.name == name, tokens.c.revoked.is_(None))
        tx.after_commit(self._forget)
        tx.signal(events.TOPIC)  # its event streams look at their token again
        return tx.run(live.values(revoked=tx.now)) > 0

    async def install_owner(self, home: Home, name: str) -> str:
        """See that the base folder holds a working admin token, and return it."""
        secret = home.read_token() if home.token.exists() else ""
        if 0 < len(secret) < SHORTEST:
            raise Invalid(f"The token in {home.token} is too short. Delete the file for a new one.")
        row = await self._store.read(lambda db: _find(db, digest_of(secret)))
        if row is not None and row.revoked is None:
            return secret
        if row is not None or not secret:
            secret = new_secret()
            publish(home.token, secret).close()
        await self._store.write(lambda tx: self.add(tx, Caller(name, "admin"), secret))
        return secret

    def _forget(self) -> None:
        self._revocations += 1
        self._known.clear()


def new_secret() -> str:
    return "tw_" + secrets.token_urlsafe(32)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _find(db: Reader, digest: str) -> Row | None:
    return db.first(_BY_DIGEST, {"digest": digest})
