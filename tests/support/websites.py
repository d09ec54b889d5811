"""A real web server on loopback, for `http` jobs to call."""

from contextlib import asynccontextmanager
from typing import NamedTuple

from aiohttp import web
from aiohttp.test_utils import RawTestServer


class Visit(NamedTuple):
    method: str
    path: str
    headers: dict
    body: str


class Website:
    """Answers with `status` and `text`, unless `pages` has a handler for the path."""

    def __init__(self):
        self.status, self.text = 200, "Welcome"
        self.pages = {}
        self.visits = []

    def redirect(self, path, target, status=302):
        async def handle(request):
            return web.Response(status=status, headers={"Location": target})

        self.pages[path] = handle

    async def handle(self, request):
        headers = {name.lower(): value for name, value in request.headers.items()}
        self.visits.append(Visit(request.method, request.raw_path, headers, await request.text()))
        if page := self.pages.get(request.path):
            return await page(request)
        return web.Response(status=self.status, text=self.text)


@asynccontextmanager
async def website(**options):
    site = Website()
    server = RawTestServer(site.handle)
    await server.start_server(**options)
    site.host, site.url = f"127.0.0.1:{server.port}", str(server.make_url(""))
    try:
        yield site
    finally:
        await server.close()
