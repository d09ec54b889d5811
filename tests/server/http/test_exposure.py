"""TLS, and listening beyond loopback."""

import json
import socket
import ssl

import aiohttp
import pytest

from tests.support.certificates import TLS, certify
from tockwork_server.errors import Conflict, Invalid
from tockwork_server.http.app import serving
from tockwork_server.http.exposure import tls_for
from tockwork_server.hub import Hub


@pytest.fixture
def certified(tmp_path):
    return certify(tmp_path / "home")


async def test_a_hub_with_a_certificate_serves_https_and_its_folders_clients_need_none(
    start_hub, certified
):
    live = await start_hub(settings=TLS)
    local = json.loads((certified / "hub.json").read_text())["url"]
    assert live.url.startswith("https://")
    assert local.startswith("http://127.0.0.1:")
    trust = ssl.create_default_context(cafile=certified / "cert.pem")
    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {live.token}"}) as http:
        for url in (live.url, local):
            async with http.post(f"{url}/task", json={"task": "node.list"}, ssl=trust) as response:
                assert (await response.json())["result"]["items"][0]["url"] == live.url


@pytest.mark.parametrize(
    ("http", "cause"),
    [
        ({"tls_certificate": "nowhere.pem"}, "No such file"),
        ({"tls_certificate": "~no-such-user/cert.pem"}, "No such file"),
        ({"tls_certificate": "cert.pem"}, "a matching pair"),
        ({"tls_key": "key.pem"}, "no tls_certificate"),
    ],
)
def test_tls_that_cannot_work_is_refused(certified, http, cause):
    with pytest.raises(Invalid, match=cause):
        tls_for("127.0.0.1", http, certified)


@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
def test_plain_http_beyond_loopback_needs_the_owners_word(host, tmp_path):
    with pytest.raises(Invalid, match="would send tokens over the network in the clear"):
        tls_for(host, {"behind_proxy": False}, tmp_path)
    assert tls_for(host, {"behind_proxy": True}, tmp_path) is None


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "::1"])
def test_loopback_needs_no_tls(host, tmp_path):
    assert tls_for(host, {"behind_proxy": False}, tmp_path) is None


async def test_a_port_that_is_taken_is_named_with_the_cause(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(Conflict, match=rf"1:{port}: Address already in use\. Choose"):
            async with serving(Hub(tmp_path, []), port=port):
                pass
