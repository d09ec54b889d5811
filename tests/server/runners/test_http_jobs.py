"""The `http` job type, against servers of the test's own."""

import asyncio
import gzip
import json
import shutil
import socket
import ssl
import subprocess

import pytest
from aiohttp import web
from yarl import URL

from tests.support.hubs import OPERATOR
from tests.support.missing import missing
from tests.support.receivers import notifiers, webhook
from tests.support.waiting import eventually
from tests.support.websites import website
from tockwork_server.errors import Forbidden, Invalid
from tockwork_server.runners.http import exchange
from tockwork_server.runners.http.request import Request

SECRET = "s3cr3t-t0ken"


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
async def site():
    async with website() as site:
        yield site


async def error_of(live, **args):
    job = await live.run("http", args)
    assert job["state"] == "failed", job
    return job["error"]


async def test_a_site_that_goes_down_and_comes_back_is_told_of(start_hub, site):
    async with webhook() as phone:
        live = await start_hub(settings=notifiers(phone=phone.url))
        args = {"url": site.url, "expect": {"text": "Welcome"}}
        await live.call("clockwork.put", name="Shop", rule="@yearly", command="http", args=args)
        for count, (site.status, site.text) in enumerate([(503, "<p>\nLater"), (200, "Welcome")]):
            job = await live.ended((await live.call("clockwork.fire", name="Shop"))["job"])
            await phone.has(count + 1)
    down, up = (each["message"] for each in phone.got)
    assert f"failed. {site.host} answered 503 Service Unavailable." in down
    assert "'Shop' works again" in up
    assert (job["result"]["status"], await live.log_of(job["id"])) == (200, "Welcome\n")
    assert await live.log_of(job["id"] - 1) == "<p> Later\n"


async def test_the_status_and_the_text_are_checked(live, site):
    async def latin(request):
        return web.Response(text="Café", charset="latin-1")

    async def unknown(request):
        return web.Response(body=b"Caf\xc3\xa9", headers={"Content-Type": "text/html; charset=x"})

    site.pages = {"/latin": latin, "/unknown": unknown}
    for path in site.pages:
        job = await live.run("http", {"url": site.url + path, "expect": {"text": "Café"}})
        assert job["state"] == "succeeded"
    said = f"{site.host} answered 200 OK"
    assert await error_of(live, url=site.url, expect={"status": [201, 204]}) == (
        f"{said}, not 201 or 204."
    )
    assert await error_of(live, url=site.url, expect={"text": "welcome"}) == (
        f"{said}, but without the expected text."
    )
    site.status = 401
    job = await live.run("http", {"url": site.url, "expect": {"status": 401}})
    assert job["state"] == "succeeded"


async def test_a_body_is_posted_as_text_or_as_json(live, site):
    await live.run("http", {"url": site.url, "body": {"é": 1}})
    await live.run("http", {"url": site.url, "body": "é ${X}", "method": "PUT"})
    await live.run("http", {"url": site.url, "body": "a", "headers": {"CONTENT-type": "text/csv"}})
    assert [(each.method, each.headers["content-type"], each.body) for each in site.visits] == [
        ("POST", "application/json", json.dumps({"é": 1})),
        ("PUT", "text/plain; charset=utf-8", "é ${X}"),
        ("POST", "text/csv", "a"),
    ]


async def test_each_way_of_not_answering_is_named(live, site):
    async def trickle(request):
        await (response := web.StreamResponse()).prepare(request)
        while True:
            await response.write(b".")
            await asyncio.sleep(0.05)

    async def hang_up(request):
        request.transport.abort()
        return web.Response()

    async def babble(request):
        request.transport.write(b"220 This is mail\r\n\r\n")
        return web.Response()

    site.pages = {"/trickle": trickle, "/hang-up": hang_up, "/babble": babble}
    site.redirect("/loop", "/loop")
    for args, fault in [
        ({"url": f"{site.url}/trickle", "timeout": 0.3}, "gave no whole answer within 0.3 s"),
        ({"url": f"{site.url}/hang-up", "method": "DELETE"}, "broke off its answer"),
        ({"url": f"{site.url}/babble"}, "gave an answer that is not valid HTTP"),
        ({"url": f"{site.url}/loop"}, "redirects over 10 times"),
    ]:
        assert await error_of(live, **args) == f"{site.host} {fault}."
    assert [each.method for each in site.visits].count("DELETE") == 1
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        error = await error_of(live, url=f"http://{host}")
    assert error == f"{host} cannot be reached: Connection refused."

    job = await live.call("job.submit", command="http", args={"url": f"{site.url}/trickle?2"})
    await eventually(lambda: site.visits[-1].path == "/trickle?2")
    await live.call("job.cancel", id=job["id"])
    assert (await live.ended(job["id"]))["state"] == "cancelled"


async def test_a_certificate_must_be_trusted(start_hub, tmp_path, monkeypatch):
    if not shutil.which("openssl"):
        missing("openssl")
    words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=site"
    words += " -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", *words.split(), "-keyout", "key", "-out", "cert"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    async with website(ssl=context) as site:
        error = await error_of(await start_hub(), url=site.url)
        assert error.endswith("has a certificate that is not trusted: self-signed certificate.")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
        trusting = await start_hub("other")
        assert (await trusting.run("http", {"url": site.url}))["state"] == "succeeded"


async def test_only_the_start_of_a_huge_answer_is_read(live, site):
    packed = gzip.compress(b"start" + b"." * 3 * exchange.LARGEST_BODY + b"end", 1)

    async def huge(request):
        return web.Response(body=packed, headers={"Content-Encoding": "gzip"})

    site.pages["/"] = huge
    job = await live.run("http", {"url": site.url, "expect": {"text": "start"}})
    assert job["state"] == "succeeded"
    assert 2**16 < (await live.call("job.log", id=job["id"]))["size"] < 2**16 + 200
    assert "in the first 10 MiB" in await error_of(live, url=site.url, expect={"text": "end"})


async def test_secrets_reach_their_site_and_nothing_else(live, site):
    (live.home / "site.env").write_bytes(f"\ufeffTOKEN={SECRET}\r\nLINES='a\nb'\r\n".encode())
    secret = {"env_file": "site.env", "headers": {"X-Key": "Key ${TOKEN}"}}
    site.text = f"You sent {SECRET}."
    site.redirect("/old", "/new")
    job = await live.run("http", {"url": f"{site.url}/old?key=${{TOKEN}}", **secret})
    assert [(each.path, each.headers["x-key"]) for each in site.visits] == [
        (f"/old?key={SECRET}", f"Key {SECRET}"),
        ("/new", f"Key {SECRET}"),
    ]
    assert await live.log_of(job["id"]) == "You sent ***.\n"
    site.status, site.text = 403, "." * 295 + SECRET
    job = await live.run("http", {"url": f"{site.url}/${{TOKEN}}", **secret})
    assert (await live.log_of(job["id"])).endswith(".***\n")

    async with website() as other:
        site.redirect("/away", f"{other.url}/{SECRET}")
        error = await error_of(live, url=f"{site.url}/away", **secret)
        assert f"302 Found, a redirect to {other.url} that is not followed" in error
        assert other.visits == []
    for args, fault in [
        ({"headers": {"A": "${LINES}"}}, "The header 'A' has a line break"),
        ({"headers": {"A": "${TOKN}"}}, "Its env_file has no value for TOKN."),
        ({"url": "${TOKEN}"}, "The url must begin with"),
        ({"env_file": "none.env"}, "cannot be read"),
    ]:
        assert fault in await error_of(live, **{"url": site.url, **secret, **args})
    await live.stop()
    stored = [path for path in live.home.rglob("*") if path.is_file() and path.name != "site.env"]
    assert [path for path in stored if SECRET.encode() in path.read_bytes()] == []


async def test_an_error_page_that_repeats_the_url_shows_no_secret(live, site):
    async def not_found(request):
        return web.Response(status=404, text=f"No {request.raw_path} or {request.path}")

    site.pages = dict.fromkeys(["/ping/my key", "/check", "/p@ss w/rd+é"], not_found)
    ping = f"{site.host}/ping/my key?id=1234"
    lines = f"PING=http://{ping}\nBARE={ping}\nKEY=p@ss w/rd+é"
    (live.home / "site.env").write_bytes(lines.encode())
    for url, logged in {
        "${PING}": "No /***?*** or /***\n",
        "http://${BARE}": "No /***?*** or /***\n",
        site.url + "/check?key=${KEY}": "No /check?key=*** or /check\n",
        site.url + "/${KEY}": "No /*** or /***\n",
    }.items():
        job = await live.run("http", {"url": url, "env_file": "site.env"})
        assert await live.log_of(job["id"]) == logged


async def test_a_redirect_is_no_success_for_a_post_unless_it_is_expected(live, site):
    site.redirect("/", "/login")
    assert "not followed" in await error_of(live, url=site.url, body="x")
    job = await live.run("http", {"url": site.url, "expect": {"status": 302}})
    assert (job["state"], [each.path for each in site.visits]) == ("succeeded", ["/", "/"])


@pytest.mark.parametrize(
    ("old", "new", "is_followed"),
    [
        ("http://a.test", "https://www.a.test/x", True),
        ("https://www.a.test", "https://A.test:443", True),
        ("https://a.test", "http://a.test", False),
        ("https://a.test", "http://a.test:443", False),
        ("https://a.test", "https://a.test:8443", False),
        ("https://a.test", "https://b.a.test", False),
        ("https://a.test", "https://a.test@b.test", False),
        ("https://a.test", "file:///a.test", False),
    ],
)
def test_which_redirects_stay_within_a_site(old, new, is_followed):
    """Nothing is sent."""
    answer = exchange.Response("", 302, "", True, URL(new))
    assert bool(exchange.next_url(Request("GET", URL(old), {}, None), answer)) == is_followed


async def test_the_proxy_of_the_hubs_environment_is_used(start_hub, site, monkeypatch):
    async with website() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "other.test")
        await (await start_hub()).run("http", {"url": f"{site.url}/x"})
    assert ([each.headers["host"] for each in proxy.visits], site.visits) == ([site.host], [])


async def test_what_cannot_work_is_refused_when_it_is_stored(live, site):
    for args, field, cause in [
        ({"url": site.host}, "url", "must begin with https://"),
        ({"url": "file:///none"}, "url", "must begin with https://"),
        ({"url": "http://127.0.0.1:port"}, "url", "not valid"),
        ({"headers": {"A": "${TOKEN}"}}, "headers.A", "needs an env_file"),
        ({"headers": {"A": "1\r\nB: 2"}}, "headers.A", "line break"),
        ({"headers": {"A": "1", "a": "2"}}, "headers.a", "twice"),
        ({"headers": {"Content-Length": "1"}}, "headers.Content-Length", "Leave out"),
        ({"method": "HEAD", "expect": {"text": "a"}}, "expect.text", "Use GET"),
    ]:
        with pytest.raises(Invalid, match=cause) as refused:
            await live.call("job.submit", command="http", args={"url": site.url} | args)
        assert refused.value.field == f"args.{field}"
    with pytest.raises(Forbidden):
        await live.call("job.submit", by=OPERATOR, command="http", args={"url": site.url})
    assert (await live.call("job.list"))["items"] == []
