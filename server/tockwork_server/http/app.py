"""The routes, and serving them for as long as a Hub runs."""

import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from aiohttp import web

from tockwork_schemas import load_type
from tockwork_server.errors import Conflict
from tockwork_server.events import Feed
from tockwork_server.http import event_stream, exposure, metrics, rpc
from tockwork_server.http.body import read_json
from tockwork_server.http.gate import CALLER, HUB, gate, json_response, public
from tockwork_server.hub import Hub
from tockwork_server.validation import Checker

Mount = Callable[[web.Application], object]  # adds routes, which stand behind the same gate

_CALL = Checker(load_type("call"), noun="key")


@asynccontextmanager
async def serving(
    hub: Hub, host: str = "127.0.0.1", port: int = 0, mounts: Sequence[Mount] = ()
) -> AsyncIterator[str]:
    """Start the Hub and answer at the URL that this yields. Leaving stops it.

    With TLS, the base folder's clients get a plain port on loopback, which no certificate names.
    """
    hub.reloader.load()
    tls = exposure.tls_for(host, hub.settings["http"], hub.home.root)
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        local = stack.enter_context(_listen("127.0.0.1", 0)) if tls else None
        url = local_url = hub.node.url = _url_of("https" if tls else "http", host, listener)
        runner = web.AppRunner(
            _application(hub, mounts),
            access_log=None,
            handler_cancellation=True,
            shutdown_timeout=1,
        )
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await hub.start()
        stack.push_async_callback(hub.stop)
        await web.SockSite(runner, listener, backlog=1024, ssl_context=tls).start()
        if local:
            local_url = _url_of("http", "127.0.0.1", local)
            await web.SockSite(runner, local, backlog=1024).start()
        hub.advertise(local_url)
        yield url


def _application(hub: Hub, mounts: Sequence[Mount]) -> web.Application:
    app = web.Application(middlewares=[gate])
    app[HUB] = hub
    app[rpc.METHODS] = rpc.methods_of(hub)
    app[event_stream.FEED] = Feed()
    app.router.add_post("/rpc", rpc.route)
    app.router.add_post("/task", _task)
    app.router.add_get("/events", event_stream.route, allow_head=False)
    app.router.add_get("/metrics", metrics.route)
    app.router.add_get("/health", _health)
    for mount in mounts:
        mount(app)
    return app


async def _task(request: web.Request) -> web.Response:
    call = await read_json(request)
    _CALL.check(call)
    result = await request.app[HUB].call(request[CALLER], call["task"], call.get("args", {}))
    return json_response({"result": result})


@public
async def _health(request: web.Request) -> web.Response:
    return json_response({"status": "ok"})


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        # create_server raises a failure to bind anew, with the address added to its words.
        cause = getattr(error.__context__, "strerror", None) or error.strerror or error
        raise Conflict(
            f"Cannot listen on {host}:{port}: {cause}. Choose another with --host or --port."
        ) from error


def _url_of(scheme: str, host: str, listener: socket.socket) -> str:
    port = listener.getsockname()[1]
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"
