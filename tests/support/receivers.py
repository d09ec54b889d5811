"""Real HTTP and SMTP servers on loopback, for notifiers to deliver to."""

import asyncio
import email
import email.policy
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.test_utils import RawTestServer
from aiosmtpd.smtp import SMTP

from tests.support.waiting import eventually

PASSWORD = "hunter2-very-secret"


class Receiver:
    """`got` is what it accepted. It refuses with `refusal`, and answers only while `open` is set."""

    def __init__(self):
        self.got = []
        self.tries = 0
        self.refusal = None
        self.open = asyncio.Event()
        self.open.set()

    async def has(self, count):
        await eventually(lambda: len(self.got) >= count)
        return self.got

    async def handle_http(self, request):
        body = await request.json()
        self.tries += 1
        await self.open.wait()
        if self.refusal:
            return web.Response(status=self.refusal, text=f"no such hook: {request.path}")
        self.got.append(body)
        return web.Response(text="ok")

    async def handle_DATA(self, server, session, envelope):
        if self.refusal:
            return f"{self.refusal} not now"
        self.got.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@asynccontextmanager
async def webhook():
    receiver = Receiver()
    async with RawTestServer(receiver.handle_http) as server:
        receiver.port = server.port
        receiver.url = f"json://me:{PASSWORD}@127.0.0.1:{server.port}/{PASSWORD}?rto=60"
        yield receiver
        receiver.open.set()


@asynccontextmanager
async def mailbox(port=0):
    receiver = Receiver()
    loop = asyncio.get_running_loop()
    async with await loop.create_server(
        lambda: SMTP(receiver, hostname="localhost"), "127.0.0.1", port
    ) as server:
        port = receiver.port = server.sockets[0].getsockname()[1]
        receiver.url = f"mailto://127.0.0.1:{port}?from=hub@example.org&to=ops@example.org&cto=60"
        yield receiver


def notifiers(**urls):
    """The text of a tockwork.toml."""
    return "".join(f'[notifiers.{name}]\nurl = "{url}"\n' for name, url in urls.items())
