"""The gate before every route."""

import gzip
import json

from tests.support.hubs import OPERATOR, READER

LIST = {"task": "job.list"}
MIB = 2**20


def submit(args):
    """The bytes of a call, with the job's arguments as raw JSON."""
    return b'{"task": "job.submit", "args": {"command": "noop", "args": %s}}' % args


def of_size(size):
    return submit(b"{}").ljust(size)


async def outcome(live, body=LIST, path="/task", **options):
    """The status and the error's kind. No answer may show the Hub's insides."""
    status, answer = await live.post(path, body, **options)
    for inside in ("Traceback", ".py", "sys.", str(live.home)):
        assert inside not in json.dumps(answer.get("error"))
    return status, answer["error"]["data"]["kind"] if "error" in answer else None


async def test_a_call_needs_a_known_token_and_health_needs_none(live):
    for path in ("/task", "/rpc"):
        for header in (None, "Bearer", "Bearer wrong", f"Basic {live.token}", "Bearer é"):
            refused = await outcome(live, path=path, headers={"Authorization": header})
            assert refused == (401, "forbidden")
    assert await outcome(live, headers={"Authorization": f"bearer {live.token}"}) == (200, None)
    async with live.http.get("/health") as response:
        assert response.status == 200


async def test_a_token_has_its_role_and_may_ask_for_less_but_not_more(live):
    reader, write = await live.token_of(READER), submit(b"{}")
    forbidden = 403, "forbidden"
    assert await outcome(live, token=reader) == (200, None)
    assert await outcome(live, write, token=reader) == forbidden
    assert await outcome(live, write, token=reader, headers={"Tockwork-Role": "admin"}) == forbidden
    assert await outcome(live, write, headers={"Tockwork-Role": "read"}) == forbidden
    assert await outcome(live, headers={"Tockwork-Role": "root"}) == (400, "invalid")


async def test_only_the_hubs_own_names_and_pages_get_in(start_hub):
    live = await start_hub(settings='http.hosts = ["Hub.example"]')
    for headers, status in [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:8750"}, 200),
        ({"Host": "hub.example", "Origin": "https://hub.example"}, 200),
        ({"Origin": "https://hub.example"}, 200),
        ({"Origin": live.url}, 200),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ]:
        assert (await outcome(live, headers=headers))[0] == status, headers


async def test_the_body_must_be_declared_as_json(live):
    for kind in ("text/plain", "application/x-www-form-urlencoded", None):
        assert await outcome(live, headers={"Content-Type": kind}) == (415, "invalid")
    declared = {"Content-Type": "Application/JSON; charset=utf-8"}
    assert await outcome(live, b"\xef\xbb\xbf" + submit(b"{}"), headers=declared) == (200, None)


async def test_a_body_may_have_4_mib_whoever_sends_it_and_however(live):
    too_large, packed = (413, "too_large"), {"Content-Encoding": "gzip"}
    for token in (live.token, await live.token_of(OPERATOR)):
        assert await outcome(live, of_size(4 * MIB), token=token) == (200, None)
        over = of_size(4 * MIB + 1)
        assert await outcome(live, over, token=token) == too_large
        assert await outcome(live, gzip.compress(over), token=token, headers=packed) == too_large


async def test_json_may_nest_64_deep(live):
    def nested(depth):
        return submit(b'{"a":' + b"[" * (depth - 3) + b"]" * (depth - 3) + b"}")

    assert await outcome(live, nested(64)) == (200, None)
    for depth in (65, 100_000):
        assert await outcome(live, nested(depth)) == (413, "too_large")


async def test_what_is_not_plain_json_is_refused_and_changes_nothing(live_on_each):
    live = live_on_each
    for body in [
        b"",
        b"[]",
        b'{"task": 1}',
        b'{"task": "job.list", "args": null}',
        b'{"task": "job.list", "params": {}}',
        b'{"task": "job.get", "args": {"id": 99999999999999999999}}',
        b'{"task": "job.get", "args": {"id": true}}',
        b'{"task": "job.submit", "args": {"command": "noop\\n"}}',
        submit(b'{"a": "\xff"}'),
        submit(b'{"a": "\\ud800"}'),
        submit(b'{"\\udfff": 1}'),
        submit(b'{"a": ["\\u0000"]}'),
        submit(b'{"a": NaN}'),
        submit(b'{"a": 1e999}'),
        submit(b'{"a": %s}' % (b"9" * 400)),
        submit(b'{"a": %s}' % (b"9" * 100_000)),
        submit(b'{"a": 1, "a": 2}'),
    ]:
        assert await outcome(live, body) == (400, "invalid"), body[:100]
    assert (await live.call("job.list"))["items"] == []


async def test_any_text_and_a_long_integer_come_back_unchanged(live_on_each):
    args = {"text": "'; DROP TABLE jobs; -- %s :x 😀 \u2028", "long": 2**100}
    _, answer = await live_on_each.post("/task", submit(json.dumps(args).encode()))
    assert (await live_on_each.ended(answer["result"]["id"]))["args"] == args


async def test_errors_have_a_fitting_status(live):
    done = (await live.run("noop"))["id"]
    assert await outcome(live, {"task": "job.get", "args": {"id": 99}}) == (404, "not_found")
    assert await outcome(live, {"task": "\ud800"}) == (404, "not_found")
    assert await outcome(live, {"task": "job.retry", "args": {"id": done}}) == (409, "conflict")
    assert (await outcome(live, path="/no/such/route"))[1] == "not_found"
