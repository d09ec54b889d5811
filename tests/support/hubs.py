"""A real Hub, with its HTTP server, in the test's own process."""

import asyncio
import io
import json
import time
from contextlib import AsyncExitStack
from functools import cache

import aiohttp
from jsonschema_rs import Draft202012Validator

import tockwork_schemas
from tests.support.stores import BUILT_IN, furnish, share_compiled_statements
from tests.support.waiting import PATIENCE, eventually
from tockwork_server import tokens
from tockwork_server.http.app import serving
from tockwork_server.hub import Hub
from tockwork_server.roles import Caller

ADMIN = Caller("admin", "admin")
OPERATOR = Caller("olga", "operate")
READER = Caller("rex", "read")


class Clock:
    """Real time that a test can step, or else stop at a moment."""

    def __init__(self):
        self._offset = 0.0
        self._frozen = None

    def __call__(self):
        return (time.time() if self._frozen is None else self._frozen) + self._offset

    def step(self, seconds):
        self._offset += seconds

    def freeze(self, moment):
        self._frozen, self._offset = moment, 0.0


@cache
def _result_validator(task):
    path = tockwork_schemas.TASKS / f"{task}.json"
    return Draft202012Validator(tockwork_schemas.load(path)["result"] if path.exists() else {})


def hold_to_schema(task, result):
    _result_validator(task).validate(result)
    return result


class LiveHub:
    """`hub` is the Hub itself. It can be stopped and started again on the same folder."""

    def __init__(self, home, *, settings=None, extra=(), mounts=(), clock=None, **options):
        self.home = home
        self.clock = clock or Clock()
        self.options = options
        self._extra = extra
        self._mounts = mounts
        self._stack = AsyncExitStack()
        if settings is not None:
            self.configure(settings)

    async def start(self):
        namespaces = [*BUILT_IN, *self._extra]
        is_new = not (self.home / "token").exists()
        if not self.options.get("database"):
            furnish(self.home)
        self.hub = Hub(self.home, namespaces, clock=self.clock, **self.options)
        share_compiled_statements(self.hub.store.database)
        self.url = await self._stack.enter_async_context(serving(self.hub, mounts=self._mounts))
        self.token = (self.home / "token").read_text().strip()
        self.http = await self._stack.enter_async_context(aiohttp.ClientSession(self.url))
        if is_new and not self.hub.node.read_only:  # so that a job starts with its submission
            await asyncio.wait_for(self.hub.executor.begun.wait(), PATIENCE)
        return self

    async def stop(self):
        await self._stack.aclose()

    async def restart(self):
        await self.stop()
        await self.start()

    def configure(self, toml):
        self.home.mkdir(exist_ok=True)
        draft = self.home / "draft.toml"
        draft.write_text(toml)
        draft.replace(self.home / "tockwork.toml")

    async def call(self, task, /, *, by=ADMIN, **args):
        """Call a task, and hold its result to its schema. A refusal is raised as it is."""
        result = await self.hub.call(by, task, json.loads(json.dumps(args)))
        return hold_to_schema(task, json.loads(json.dumps(result)))

    async def post(self, path, body, *, token=None, headers=None):
        """The status and JSON of a request. Bytes are sent as they are, and anything else as JSON."""
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        usual = {
            "Authorization": f"Bearer {token or self.token}",
            "Content-Type": "application/json",
        }
        sent = {name: value for name, value in (usual | (headers or {})).items() if value}
        async with self.http.post(
            path, data=aiohttp.BytesIOPayload(io.BytesIO(data)), headers=sent
        ) as response:
            text = await response.text()
            return response.status, json.loads(text) if text else None

    async def token_of(self, caller):
        secret = tokens.new_secret()
        await self.hub.store.write(lambda tx: self.hub.tokens.add(tx, caller, secret))
        return secret

    async def run(self, command, args=None, **options):
        """Submit a job, and return it once it has ended."""
        job = await self.call("job.submit", command=command, args=args or {}, **options)
        return await self.ended(job["id"])

    async def shell(self, script, **options):
        """Submit a script, and return its job's id."""
        return (await self.call("job.submit", command="shell", args={"script": script}, **options))[
            "id"
        ]

    async def ended(self, id):
        job = await self.call("job.wait", id=id, timeout=PATIENCE)
        assert job["ended"], job
        return job

    async def state_of(self, id):
        return (await self.call("job.get", id=id))["state"]

    async def log_of(self, id):
        return (await self.call("job.log", id=id))["text"]

    async def printed(self, id, text):
        """Wait until a job has printed something."""

        async def look():
            return text in await self.log_of(id)

        await eventually(look)
