"""The token with which a running job calls its own Hub, with its own rights.

It is the job's id and a key, which is signed and not stored, so a job that makes no call costs no write.
The jobs of a batch share their key. A key is signed for the most that it may do, so none can be raised.
"""

import hmac
import re
import secrets
from dataclasses import replace

from tockwork_server.errors import Unauthenticated
from tockwork_server.jobs import queries
from tockwork_server.jobs.model import Job
from tockwork_server.roles import ROLES, Caller
from tockwork_server.store.transaction import Reader

PREFIX = "job:"

_TOKEN = re.compile(rf"{PREFIX}([0-9]{{1,18}}):([0-9a-f]+)")


class JobKeys:
    def __init__(self) -> None:
        self.secret = secrets.token_hex()  # until the owner's token, which outlasts a restart

    def key_of(self, job: Job, at_most: str) -> str:
        claim = (job.batch, job.started) if job.batch else (job.id, job.attempt, job.created)
        return hmac.digest(self.secret.encode(), repr((claim, at_most)).encode(), "sha256").hex()

    def caller(self, db: Reader, token: str) -> Caller:
        parts = _TOKEN.fullmatch(token)
        if parts and (job := queries.find(db, int(parts[1]))) and job.state == "running":
            for role in ROLES:
                if hmac.compare_digest(parts[2], self.key_of(job, role)):
                    return replace(job.caller.at_most(role), in_job=True)
        raise Unauthenticated(
            "A job may call its Hub only while it runs. For work that outlasts its job, "
            "set TOCKWORK_TOKEN.",
            code="job_ended",
        )
