import json
import re
from pathlib import Path

import pytest

from tests.support.definitions import edges
from tockwork_schemas import load_type
from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.definition.drawing import draw
from tockwork_tasks.workflow.definition.from_json import define_json
from tockwork_tasks.workflow.definition.role import needed_role
from tockwork_tasks.workflow.reader.flow_settings import FLOW
from tockwork_tasks.workflow.reader.specs import Support, spec_at

CLOCK = {"initial": "2030-01-01T00Z", "final": "+P1D"}


def load(**data):
    return define_json({"graph": "a", "tasks": {"a": {}}, **data}, now=0)


def role(**data):
    return needed_role(load(**data), lambda command: "admin" if command == "shell" else "operate")


def test_the_example_of_the_manual_needs_no_admin():
    page = (Path(__file__).parents[4] / "docs" / "graphs.md").read_text()
    data = json.loads(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1])
    definition = load(**data)
    assert ("20300101T0000Z/backup_eu", "20300101T0000Z/report") in draw(definition).edges
    assert definition.queues == {"default": 100, "disks": 1}
    assert definition.tasks["backup_us"].queue == "disks"
    settings = definition.runtime.settings("backup_eu")
    assert settings.job_type("P") == ("backup", {"region": "eu", "day": "P"})
    assert settings.value("execution retry delays") == (60, 600)
    assert role(**data) == ("operate", None)


def test_text_stays_as_it_is():
    script = "echo \"\"\" # not a comment \\\n  {{ x }} '''"
    definition = load(tasks={"a": {"script": script, "environment": {"MY_NAME": '"x" # y'}}})
    settings = definition.runtime.settings("a")
    assert settings.value("script") == script
    assert settings.section("environment") == {"MY_NAME": '"x" # y'}


def test_arguments_take_parameters_at_any_depth():
    args = {"n": "%(n)d", "all": [{"file": "100% of %(n)02d %(other)s"}], "dry_run": True}
    definition = load(
        graph="a<n>", parameters={"n": [7]}, tasks={"a<n>": {"command": "noop", "args": args}}
    )
    assert definition.runtime.settings("a_n7").job_type("1").args == {
        "n": 7,
        "all": [{"file": "100% of 07 %(other)s"}],
        "dry_run": True,
    }


def test_the_nearest_of_a_script_and_a_command_runs():
    tasks = {"root": {"command": "noop"}, "a": {}, "b": {"script": "true"}}
    definition = load(graph="a => b", tasks=tasks)
    assert edges(definition) == {"a>b"}
    assert definition.runtime.settings("a").job_type("1") == ("noop", {})
    assert definition.runtime.settings("b").job_type("1") is None


def test_special_tasks_are_keys_of_the_task():
    task = {"sequential": True, "clock_expire": "PT1H", "external_trigger": "in (all), ok"}
    found = load(cycling=CLOCK, graph="a & b", tasks={"a, b": task}).tasks["b"]
    assert (found.sequential, found.clock_expire) == (True, "PT1H")
    assert found.external_trigger == "in (all), ok"


def sample(schema):
    if "properties" in schema:
        return {key: sample(each) for key, each in schema["properties"].items()}
    kinds = {"string": "x", "number": 1, "boolean": False, "array": [], "object": {}}
    return schema["enum"][0] if "enum" in schema else kinds[schema["type"]]


def test_every_key_of_the_schema_leads_to_a_setting_that_is_acted_on():
    keys = load_type("workflow_definition")["properties"]
    task = sample(keys["tasks"]["additionalProperties"])
    task |= {"completion": "succeeded", "clock_expire": "PT1H"}
    del task["command"], task["args"]
    simple = keys.keys() - {"graph", "tasks", "cycling"}
    cycling = CLOCK | {"mode": "360day", "time_zone": "Z", "point_format": "CCYYMMDD"}
    cycling |= {"runahead": "P1", "stop_after": "+P1D", "hold_after": "+P1D"}
    assert cycling.keys() == keys["cycling"]["properties"].keys()
    data = {key: sample(keys[key]) for key in simple}
    paths = [path for path, _ in load(**data, cycling=cycling, tasks={"a": task}).tree.walk()]
    assert len(paths) > 50
    assert {spec_at(FLOW, *path).support for path in paths} == {Support.ACTED_ON}


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"tasks": {"a": {"comand": "x"}}}, "'definition.tasks.a.comand'. Did you mean 'command'?"),
        ({"tasks": {"a": {"retry_delays": ["PT1M"]}}}, "definition.tasks.a.retry_delays[0]"),
        ({"tasks": {"a": {"time_limit": float("nan")}}}, "finite"),
        (
            {"tasks": {"a": {"inherit": ["X"]}}},
            "definition.tasks.a.inherit: The parent 'X' has no entry",
        ),
        (
            {"tasks": {"a": {"command": "x", "script": "y"}}},
            "definition.tasks.a: A task runs either",
        ),
        ({"tasks": {"a": {"args": {"x": 1}}}}, "definition.tasks.a.args: a has arguments but no"),
        ({"tasks": {"a": {"environment": {"A;B": ""}}}}, "A variable's name"),
        ({"tasks": {"a": {}, "b/../c": {}}}, "cannot name a task"),
        ({"graph": "a => b"}, "Define it in tasks, or set allow_implicit_tasks."),
        ({"graph": {"R1": "a\na => => a"}}, "definition.graph.R1, line 2: An arrow"),
        ({"graph": {"P1D": "a"}}, "cycling.initial"),
        ({"graph": ""}, "no graph. Add one to graph, such as a => b."),
        ({"graph": "@x => a", "tasks": {"a": {}}}, "not declared in xtriggers."),
        ({"graph": "a:x", "tasks": {"a": {}}}, "Declare it in tasks.a.outputs."),
        ({"graph": "a<m>"}, "has no values in parameters."),
        ({"tasks": {"a": {"inherit": ["in [runtime]"]}}}, "'in [runtime]'"),
        ({"cycling": {"initial": "soon"}}, "definition.cycling.initial: "),
        ({"parameters": {"n": "1..3..0"}}, "definition.parameters.n: The step"),
        ({"parameters": {"n": ["$(x)"]}}, "definition.parameters.n[0]"),
        ({"parameters": {"n": [1]}, "parameter_templates": {"n": "%(m)s"}}, "does not fit"),
    ],
)
def test_a_fault_names_its_path(data, words):
    with pytest.raises(Invalid) as caught:
        load(**data)
    assert words in caught.value.message


@pytest.mark.parametrize(
    "task",
    [
        {"script": "true"},
        {"command": "shell"},
        {"pre_script": "true"},
        {"environment": {"A": "1"}},
        {"directives": {"--wrap": "true"}},
        {"work_directory": "/tmp"},
        {"platform": "$(true)"},
        {"events": {"handlers": ["true"]}},
        {"mail": {"to": "someone"}},
    ],
)
def test_a_task_that_chooses_code_needs_admin_even_as_an_unused_family(task):
    need = role(tasks={"a": {}, "SPARE": task})
    assert need.role == "admin"
    assert need.because.startswith(f"definition.tasks.SPARE.{next(iter(task))}")


@pytest.mark.parametrize(
    ("call", "needed"),
    [
        ("wall_clock(PT1H)", "operate"),
        ("workflow_state(up//%(point)s/b)", "operate"),
        ("workflow_state(up//1/b, alt_cylc_run_dir=/home)", "admin"),
        ("workflow_state(up, b, 1, cylc_run_dir=/home)", "admin"),
        ("mine()", "admin"),
    ],
)
def test_only_built_in_xtriggers_are_open(call, needed):
    assert role(cycling=CLOCK, graph="@x => a", xtriggers={"x": call}).role == needed


def test_handlers_of_the_workflow_need_admin_and_its_timeouts_do_not():
    assert role(events={"stall_timeout": 60, "abort_on_stall_timeout": False}).role == "operate"
    assert role(events={"handlers": ["true"]}) == ("admin", "definition.events.handlers")
