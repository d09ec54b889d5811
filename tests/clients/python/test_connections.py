"""Both clients, against a server on loopback that misbehaves as a network or a proxy may."""

import asyncio
import inspect
import json
import shutil
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.missing import missing
from tests.support.waiting import eventually
from tockwork import AnswerLost, AsyncClient, Client, NoHub, Unavailable, wire


class Handler(BaseHTTPRequestHandler):
    """Does what the call's task says."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.tasks.append(task := call["method"])
        self.close_connection = task in ("drop", "answer and hang up", "no length")
        if task in ("drop", "stall"):
            return
        body = json.dumps({"result": {"path": self.path, "port": self.client_address[1]}})
        self.send_response(call["params"].get("status", 200))
        if task == "chunks":
            self.send_header("Transfer-Encoding", "chunked")
            chunks = "".join(f"{len(part):x};a=b\r\n{part}\r\n" for part in (body[:11], body[11:]))
            body = f"{chunks}0\r\nTrailer: one\r\n\r\n"
        elif task != "no length":
            self.send_header("Content-Length", len(body))
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.tasks = []
        self.hung_up = False

    def start(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def shutdown_request(self, request):
        super().shutdown_request(request)
        self.hung_up = True


@pytest.fixture
def server():
    with Server() as server:
        server.start()
        yield server
        server.shutdown()


async def settled(value):
    return await value if inspect.isawaitable(value) else value


@pytest.fixture(params=[Client, AsyncClient])
async def caller(request, monkeypatch):
    """Makes a client of either kind, and gives its `call` as a coroutine function."""
    monkeypatch.setattr(wire, "IDLE_SECONDS", 100)
    clients = []

    def make(url, **options):
        clients.append(client := request.param(url=url, token="secret", **options))
        return lambda task, **args: settled(client.call(task, **args))

    yield make
    for client in clients:
        await settled(client.close())


async def test_calls_share_a_connection_and_keep_the_urls_path(server, caller):
    call = caller(f"{server.url}/hub/")
    first = await call("answer")
    assert first["path"] == "/hub/rpc"
    assert await call("answer") == first


async def test_a_proxy_may_send_chunks_or_end_an_answer_by_hanging_up(server, caller):
    call = caller(server.url)
    first = await call("chunks")
    assert await call("no length") == first
    assert (await call("answer"))["port"] != first["port"]


async def test_a_connection_that_was_closed_while_idle_is_replaced(server, caller):
    call = caller(server.url)
    await call("answer and hang up")
    await eventually(lambda: server.hung_up)
    for _ in range(5):  # for the event loop to notice
        await asyncio.sleep(0)
    await call("answer")
    assert server.tasks == ["answer and hang up", "answer"]


async def test_a_call_whose_answer_is_lost_is_not_sent_again(server, caller):
    call = caller(server.url)
    await call("answer")
    with pytest.raises(AnswerLost, match="may have taken effect"):
        await call("drop")
    await call("answer")
    assert server.tasks == ["answer", "drop", "answer"]


async def test_a_time_limit_ends_the_wait_for_an_answer(server, caller):
    with pytest.raises(AnswerLost):
        await caller(server.url, timeout=0.05)("stall")


@pytest.mark.parametrize(("status", "kind"), [(502, AnswerLost), (307, Unavailable)])
async def test_an_answer_that_is_not_a_hubs_is_named(server, caller, status, kind):
    with pytest.raises(kind, match=f"HTTP {status}"):
        await caller(server.url)("answer", status=status)
    assert server.tasks == ["answer"]


async def test_a_port_where_nothing_listens_means_no_hub(caller):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(NoHub, match="tockwork serve"):
            await caller(f"http://127.0.0.1:{reserved.getsockname()[1]}")("answer")


async def test_https_needs_a_certificate_that_is_trusted(caller, tmp_path, monkeypatch):
    if not shutil.which("openssl"):
        missing("openssl")
    request = (
        "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=hub"
    )
    request += " -addext subjectAltName=IP:127.0.0.1 -keyout key -out certificate"
    subprocess.run(request.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    with Server() as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.start()
        url = server.url.replace("http:", "https:")
        with pytest.raises(NoHub, match=r"certificate.*SSL_CERT_FILE"):
            await caller(url)("untrusted")
        with pytest.raises(NoHub, match="speaks only HTTPS"):
            await caller(url.replace("https", "http"))("plain")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate"))
        await caller(url)("answer")
        server.shutdown()
    assert server.tasks == ["answer"]
