"""Arguments as models really send them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from tests.support.chats import over_http
from tockwork.errors import Invalid
from tockwork_mcp.repair import Repairs
from tockwork_server import errors

TEXTS = {"type": "array", "items": {"type": "string"}}
SCHEMAS = [
    True,
    {},
    TEXTS,
    *({"type": kind} for kind in ("string", "integer", "number", "boolean", "object")),
    {"type": ["string", "array", "null"]},
    {"type": "string", "minLength": 1},
    {"enum": ["skip", "SKIP", "", 1]},
    {"anyOf": [{"type": "integer"}, {"type": "string"}]},
    {"prefixItems": [{"type": "string"}], "items": {"type": "integer"}},
    {"patternProperties": {"x": True}, "additionalProperties": {"type": "integer"}},
]
LOOKALIKES = st.sampled_from(
    [None, "", "null", "5", "true", "[1]", "{}", "SKIP", 1, 1.0, 1.5, True]
)


def repaired(value, schema):
    repairs = Repairs()
    return repairs.of_value({"x": value}, {"properties": {"x": schema}}, "args"), repairs.made


@pytest.mark.parametrize(
    ("sent", "schema", "meant"),
    [
        ("5", {"type": "integer"}, 5),
        (" 2.5", {"type": ["number", "null"]}, 2.5),
        ("False", {"type": "boolean"}, False),
        (2027, {"type": "string"}, "2027"),
        ('{"a": "1"}', {"type": "object"}, {"a": "1"}),
        ('["a", 1]', TEXTS, ["a", "1"]),
        ("[environment]X=1", TEXTS, ["[environment]X=1"]),
        ("7", {"type": "array", "items": {"type": "integer"}}, [7]),
        ("Skip", {"type": "string", "enum": ["skip"]}, "skip"),
    ],
)
def test_a_value_of_the_wrong_type_is_mended_and_reported(sent, schema, meant):
    args, made = repaired(sent, schema)
    assert repr(args) == repr({"x": meant})
    assert made[0].startswith("args.x: took the ")


@pytest.mark.parametrize(
    ("sent", "kind"),
    [("2.5", "integer"), ("NaN", "number"), ("1", "boolean"), (1.1, "string"), (True, "integer")],
)
def test_what_would_be_a_guess_is_left_for_the_hub_to_refuse(sent, kind):
    assert repaired(sent, {"type": kind}) == ({"x": sent}, [])


@pytest.mark.parametrize("text", ['{"a": 1', '{"a": 1, "a": 2}', '{"a":' * 100_000])
def test_a_broken_object_is_refused(text):
    with pytest.raises(Invalid, match="is not JSON"):
        repaired(text, {"type": "object"})


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(LOOKALIKES | st.lists(LOOKALIKES, max_size=2) | st.fixed_dictionaries({"x": LOOKALIKES}))
def test_a_valid_value_is_never_changed(value):
    for schema in SCHEMAS:
        if Draft202012Validator(schema).is_valid(value):
            assert repr(repaired(value, schema)) == repr(({"x": value}, []))


async def test_null_and_the_empty_text_leave_an_option_as_it_is(live):
    stored = {"rule": "@daily", "zone": "Asia/Tokyo", "command": "count", "args": {"to": 2}}
    await live.call("clockwork.put", name="Count", timeout=60, notify=[], **stored)
    options = set(live.hub.registry.find("clockwork.put").schema["args"]["properties"]) - {"name"}
    async with over_http(live) as chat:
        for nothing in (None, ""):
            answer = await chat.clockwork_put(name="Count", **dict.fromkeys(options, nothing))
            assert not answer["result"]["changed"]
            *named, more = answer["repairs"]
            assert {each.partition(":")[0] for each in named} < options
            assert more == f"And {len(options) - len(named)} more."
        assert (await chat.clockwork_pause(name="Count", until=""))["result"]["paused"]
        assert len((await chat.clockwork_list(search="", cursor=""))["result"]["items"]) == 1
        assert (await chat.inbox_list(cursor="", all="", limit=""))["result"]["items"] == []
        cleared = await chat.clockwork_put(name="Count", clear="timeout")
        assert cleared["result"]["timeout"] is None


async def test_a_jobs_args_are_mended_by_its_own_type(live):
    sent = '{"to": "2", "label": "", "loud": null}'
    meant = {"to": 2, "label": ""}
    await live.call("clockwork.put", name="Count", rule="@daily", command="count")
    async with over_http(live) as chat:
        answer = await chat.job_submit(command="count", args=sent)
        assert answer["result"]["args"] == meant
        assert answer["repairs"] == [
            "args.to: took the string as 2.",
            "args.loud: took null as left out.",
        ]
        assert (await chat.clockwork_put(name="Count", args=sent))["result"]["args"] == meant
        many = {"jobs": [{"command": "count", "args": sent}]}
        [id] = (await chat.task_call(task="job.submit_many", args=many))["result"]["ids"]
        assert await live.log_of((await live.ended(id))["id"]) == "1\n2\n"
        free = {"to": "2", "none": None, "text": "{}"}
        assert (await chat.job_submit(command="noop", args=free))["result"]["args"] == free
    with pytest.raises(errors.Invalid):  # at no other door
        await live.call("job.submit", command="count", args={"to": "2"})
