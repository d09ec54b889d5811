"""A function's signature and docstring stand in for `args` and `description`."""

import asyncio
import functools
from pathlib import Path
from typing import Annotated, Literal, Optional

import pytest

from tockwork_server.errors import Invalid
from tockwork_server.runners.python_signature import description_of, schema_of

ADD = '''
def add(a: int, b: int, times=1):
    """Add two
    numbers.

    More that a list has no room for.
    """
    return (a + b) * times
'''


@pytest.fixture
async def live(start_hub):
    live = await start_hub(
        settings="""[job_types]
        add.python = "sums:add"
        own = { python = "sums:add", description = "Mine.", args = {} }
        broken.python = "nowhere:add"
        """
    )
    (live.home / "sums.py").write_text(ADD)
    return live


async def types(live):
    return {each["name"]: each for each in (await live.call("job.types", tasks=False))["items"]}


@pytest.mark.parametrize(
    ("annotation", "schema"),
    [
        (float, {"type": "number"}),
        ("bool", {"type": "boolean"}),
        (int | str | None, {"type": ["integer", "string", "null"]}),
        (Optional[list[int]], {"type": ["array", "null"], "items": {"type": "integer"}}),  # noqa: UP045
        (dict[str, str], {"type": "object", "additionalProperties": {"type": "string"}}),
        (Literal["a", "b"] | None, {"enum": ["a", "b", None]}),
        (Annotated[str, "Whose."], {"type": "string", "description": "Whose."}),
        (tuple[int, str], {"type": "array"}),
        (Path, {}),
        (Path | int, {}),
        ("OnlyForTheTypeChecker", {}),
    ],
)
def test_an_annotation_as_a_schema(annotation, schema):
    def function(it: annotation): ...

    assert schema_of(function)["properties"] == {"it": schema}


def test_defaults_that_might_be_secret_are_not_shown():
    def function(n=2, password: str = "hunter2", limit: int = None, **others): ...  # noqa: RUF013

    assert schema_of(function) == {
        "type": "object",
        "properties": {
            "n": {"default": 2},
            "password": {"type": "string"},
            "limit": {"type": ["integer", "null"]},
        },
    }


def test_a_decorator_may_supply_an_argument():
    def function(db, id: int):
        """Own words."""

    wrapped = functools.wraps(function)(lambda **args: function("db", **args))
    assert set(schema_of(wrapped)) == {"type", "properties"}
    assert description_of(wrapped) == "Own words."
    assert description_of(functools.partial(function, "db")) == ""


def test_further_keywords_have_their_type_and_a_partial_has_its_functions():
    def function(db, mode: "Literal['a']", **others: int): ...

    schema = schema_of(functools.partial(function, "db"))
    assert schema["properties"] == {"mode": {"enum": ["a"]}}
    assert schema["additionalProperties"] == {"type": "integer"}


async def test_a_word_that_is_also_in_the_env_file_stays_a_name_and_a_choice(start_hub):
    live = await start_hub(settings='job_types.go = { python = "go:go", env_file = "env" }')
    (live.home / "env").write_text("MODE=production\nWHICH=stage")
    (live.home / "env").chmod(0o600)
    (live.home / "go.py").write_text(
        "from typing import Annotated, Literal\n"
        "def go(stage: Annotated[list[Literal['production', 'test']], 'As production']): ..."
    )
    assert (await live.run("go", {"stage": ["production"]}))["state"] == "succeeded"
    shown = {"type": "array", "items": {}, "description": "As ***"}
    assert (await types(live))["go"]["args"]["properties"] == {"stage": shown}


async def test_the_command_line_sends_numbers(live, cli):
    done = await asyncio.to_thread(cli, "job", "submit", "add", "a=1", "b=2", "times=2", "--wait")
    assert done.stdout.split()[-1] == "6"


async def test_what_is_declared_goes_first_and_a_broken_type_takes_anything(live):
    found = await types(live)
    assert (found["add"]["description"], found["add"]["args"]["required"]) == (
        "Add two numbers.",
        ["a", "b"],
    )
    assert (found["own"]["description"], found["own"]["args"]) == ("Mine.", None)
    assert found["broken"]["args"] is None
    assert "nowhere" in (await live.run("broken", {"any": 1}))["error"]


async def test_the_very_first_call_is_checked_wherever_it_names_the_type(live):
    wrong = {"command": "add", "args": {"a": "1", "b": 2}}
    with pytest.raises(Invalid, match="must be a whole number"):
        await live.call("job.submit_many", jobs=[wrong])
    with pytest.raises(Invalid, match="Did you mean 'times'"):
        await live.call("job.submit", command="add", args={"a": 1, "b": 2, "time": 3})


async def test_a_new_signature_holds_at_once(live):
    await live.run("add", {"a": 1, "b": 2})
    (live.home / "sums.py").write_text('def add(a: str, b: str):\n "Join."\n return a + b')
    assert (await live.run("add", {"a": "1", "b": "2"}))["result"] == "12"
    (live.home / "sums.py").write_text('def add():\n "Nothing at all."')
    assert (await types(live))["add"]["description"] == "Nothing at all."
