"""JSON-RPC 2.0: each example of its specification, and the places where jsonrpcserver is wrong."""

import asyncio
import json
from types import SimpleNamespace

import pytest

from tockwork_server.handlers import Handler
from tockwork_server.namespace import Namespace

PARSE_ERROR = {"error": {"code": -32700, "message": "Parse error"}, "id": None}
INVALID = {"error": {"code": -32600, "message": "Invalid Request"}, "id": None}
NO_METHOD = {"error": {"code": -32601, "message": "Method not found"}}


@pytest.fixture
def heard():
    return []


@pytest.fixture
async def live(start_hub, tmp_path, heard):
    """A Hub with the specification's methods, and some that misbehave."""

    def crash(call):
        raise OSError(f"secret in {tmp_path}")

    methods = {
        "subtract": ("minuend subtrahend", lambda call: call.args["minuend"] - call.args["subtrahend"]),
        "sum": ("a b c", lambda call: sum(call.args.values())),
        "update": ("a b c d e", lambda call: heard.append("update")),
        "notify_hello": ("a", lambda call: heard.append("hello")),
        "notify_sum": ("a b c", lambda call: heard.append("sum")),
        "get_data": ("", lambda call: ["hello", 5]),
        "dawdle": ("a", lambda call: heard.append(call.args["a"])),
        "delegate": ("", lambda call: call.hub.registry.find("absent")),
        "crash": ("", crash),
    }  # fmt: skip
    handlers = {}
    for name, (params, function) in methods.items():

        async def answer(call, name=name, function=function):
            await asyncio.sleep(call.args["a"] if name == "dawdle" else 0)
            return function(call)

        args = {"properties": {param: {"type": "number"} for param in params.split()}}
        schema = {"role": "read", "args": args, "result": {}}
        (tmp_path / f"{name}.json").write_text(json.dumps(schema))
        handlers[name] = Handler(name, answer=answer)
    return await start_hub(extra=[Namespace("spec", [SimpleNamespace(**handlers)], tmp_path)])


def request(method, params=None, **id):
    return {"jsonrpc": "2.0", "method": method, **({"params": params} if params else {}), **id}


def essence(answer):
    """An answer less its version, which is checked, and an error's optional `data`."""
    if not isinstance(answer, dict):
        return answer and [essence(each) for each in answer]
    assert answer.pop("jsonrpc") == "2.0"
    answer.get("error", {}).pop("data", None)
    return answer


async def test_each_example_of_the_specification_gets_the_specified_answer(live, heard):
    mixed = [
        request("sum", [1, 2, 4], id="1"),
        request("notify_hello", [7]),
        request("subtract", [42, 23], id="2"),
        {"foo": "boo"},
        request("foo.get", {"name": "myself"}, id="5"),
        request("get_data", id="9"),
    ]
    mixed_answers = [
        {"result": 7, "id": "1"},
        {"result": 19, "id": "2"},
        INVALID,
        NO_METHOD | {"id": "5"},
        {"result": ["hello", 5], "id": "9"},
    ]
    for body, expected in [
        (request("subtract", [42, 23], id=1), {"result": 19, "id": 1}),
        (request("subtract", [23, 42], id=2), {"result": -19, "id": 2}),
        (request("subtract", {"subtrahend": 23, "minuend": 42}, id=3), {"result": 19, "id": 3}),
        (request("subtract", {"minuend": 42, "subtrahend": 23}, id=4), {"result": 19, "id": 4}),
        (request("update", [1, 2, 3, 4, 5]), None),
        (request("foobar"), None),
        (request("foobar", id="1"), NO_METHOD | {"id": "1"}),
        (b'{"jsonrpc": "2.0", "method": "foobar, "params": "bar", "baz]', PARSE_ERROR),
        (request(1, "bar"), INVALID),
        (b'[{"jsonrpc": "2.0", "method": "sum", "id": "1"}, {"jsonrpc": "2.0", "method"]', PARSE_ERROR),
        ([], INVALID),
        ([1], [INVALID]),
        ([1, 2, 3], [INVALID] * 3),
        (mixed, mixed_answers),
        ([request("notify_sum", [1, 2, 4]), request("notify_hello", [7])], None),
    ]:  # fmt: skip
        status, answer = await live.post("/rpc", body)
        assert (status, essence(answer)) == (200 if expected else 204, expected), body
    assert heard == ["update", "hello", "sum", "hello"]


async def test_any_id_that_the_specification_allows_comes_back(live):
    for id in [None, 0, "", 1.5, 2**70, "\ud800"]:
        _, answer = await live.post("/rpc", request("sum", [1], id=id))
        assert essence(answer) == {"result": 1, "id": id}
    for id in [True, [], {}]:
        assert essence((await live.post("/rpc", request("sum", id=id)))[1]) == INVALID


async def test_a_batch_runs_in_order(live, heard):
    await live.post("/rpc", [request("dawdle", [0.05]), request("dawdle", [0])])
    assert heard == [0.05, 0]


async def test_a_batch_holds_a_thousand_calls_and_a_longer_one_runs_none(live, heard):
    status, answer = await live.post("/rpc", [request("update")] * 1001)
    assert (status, answer["error"]["data"]["kind"], heard) == (413, "too_large", [])
    await live.post("/rpc", [request("update")] * 1000)
    assert len(heard) == 1000


async def test_nan_and_infinity_are_no_numbers(live):
    call = '{"jsonrpc": "2.0", "method": "sum", "params": [%s], "id": 1}'
    for text, code in [("NaN", -32700), ("-Infinity", -32700), ("1e999", -32602)]:
        assert (await live.post("/rpc", (call % text).encode()))[1]["error"]["code"] == code


@pytest.mark.logs_errors
async def test_an_exceptions_text_goes_to_the_log_and_not_to_the_caller(live, caplog):
    _, (failed, spared) = await live.post("/rpc", [request("crash", id=1), request("sum", id=2)])
    status, plain = await live.post("/task", {"task": "crash"})
    assert (status, plain["error"], spared["result"]) == (500, failed["error"], 0)
    assert failed["error"] == {
        "code": -32603,
        "message": "The Hub hit an internal error. Its log has the details.",
        "data": {"kind": "internal", "code": "internal", "actions": []},
    }
    assert "secret in" in caplog.text


async def test_errors_name_their_kind_their_field_and_the_nearest_name(live):
    async def error(*call):
        return (await live.post("/rpc", request(*call, id=1)))[1]["error"]

    assert await error("job.submit", {"comand": "noop"}) == {
        "code": -32602,
        "message": "Unknown argument 'comand'. Did you mean 'command'?",
        "data": {"kind": "invalid", "code": "invalid", "actions": [], "field": "comand"},
    }
    assert (await error("job.lst"))["message"] == "Method not found. Did you mean 'job.list'?"
    assert "at most 1 arguments" in (await error("job.get", [1, 2]))["message"]


async def test_an_unknown_task_in_the_arguments_is_not_an_unknown_method(live):
    error = (await live.post("/rpc", request("delegate", id=1)))[1]["error"]
    assert (error["code"], "'absent'" in error["message"]) == (-32001, True)
