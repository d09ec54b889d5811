"""The token with which a running job calls its own Hub, with its own rights.

It is the job's id and a key, which is signed and not stored, so a job that makes no call costs no write.
The jobs of a batch share their key. A key is signed for the most that it may do, so none can be raised.
"""

import hmac
import re
import secrets
from collections.abc import Callable
from dataclasses import replace
from hashlib import blake2s

from tockwork_server.errors import Unauthenticated
from tockwork_server.jobs import queries
from tockwork_server.jobs.model import Job
from tockwork_server.roles import ROLES, Caller
from tockwork_server.store.transaction import Reader

PREFIX = "job:"

_TOKEN = re.compile(rf"{PREFIX}([0-9]{{1,18}}):([0-9a-f]+)")


class JobKeys:
    def __init__(self) -> None:
        self._secret = secrets.token_bytes(blake2s.MAX_KEY_SIZE)

    def sign_with(self, token: str) -> None:
        """The owner's, so that a key outlasts a restart."""
        self._secret = blake2s(token.encode(), person=b"job keys").digest()

    def key_of(self, job: Job, at_most: str) -> str:
        claim = (job.batch, job.started) if job.batch else (job.id, job.attempt, job.created)
        return blake2s(repr((claim, at_most)).encode(), key=self._secret).hexdigest()

    def token_of(self, job: Job) -> str:
        return f"{PREFIX}{job.id}:{self.key_of(job, job.role)}"

    def caller(self, db: Reader, token: str, caller_of: Callable[[Job], Caller]) -> Caller:
        parts = _TOKEN.fullmatch(token)
        if parts and (job := queries.find(db, int(parts[1]))) and job.state == "running":
            for role in ROLES:
                if hmac.compare_digest(parts[2], self.key_of(job, role)):
                    return replace(caller_of(job).at_most(role), in_job=True)
        raise Unauthenticated(
            "A job may call its Hub only while it runs. For work that outlasts its job, "
            "set TOCKWORK_TOKEN.",
            code="job_ended",
        )
