"""What holds for every task, in whichever namespace."""

import re

import pytest
from jsonschema import Draft202012Validator

import tockwork_schemas
from tockwork_server import openrpc
from tockwork_server.errors import Forbidden, Invalid
from tockwork_server.registry import Registry
from tockwork_server.roles import ROLES, Caller
from tockwork_server.validation import Checker
from tockwork_tasks import installed

REGISTRY = Registry(installed.namespaces())
each_task = pytest.mark.parametrize("task", list(REGISTRY), ids=lambda task: task.name)


def test_each_schema_file_has_a_handler_and_each_handler_a_file():
    assert [task.name for task in REGISTRY] == tockwork_schemas.task_names()


@each_task
def test_a_task_is_described_in_full_and_its_example_is_valid(task):
    Checker(tockwork_schemas.load_type("task")).check(task.schema)
    args = task.schema["args"]
    assert (args["type"], args["additionalProperties"]) == ("object", False)
    assert set(args.get("required", ())) <= set(args["properties"])
    for name, rules in args["properties"].items():
        assert rules.get("description"), name
        if "default" in rules:
            Checker(rules).check(rules["default"], name)
    task.checker.check(task.schema["example"])
    if "scope" in task.schema:
        assert task.schema["scope"] in args["properties"]
    assert not (task.writes and task.role == "read")
    if task.name.endswith((".list", ".history")):
        assert {"limit", "cursor"} <= set(args["properties"])
        assert {"items", "next"} <= set(task.schema["result"]["required"])


async def test_each_role_is_let_in_or_refused_as_each_task_declares(live):
    """An unknown argument shows who got past the role, and keeps every call from taking effect."""
    for role in ROLES:
        token = await live.token_of(Caller(f"a {role}", role))
        batch = [
            {"jsonrpc": "2.0", "method": task.name, "params": {"?": 1}, "id": task.name}
            for task in REGISTRY
        ]
        _, answers = await live.post("/rpc", batch, token=token)
        assert {each["id"]: each["error"]["data"]["kind"] for each in answers} == {
            task.name: "invalid" if ROLES.index(role) >= ROLES.index(task.role) else "forbidden"
            for task in REGISTRY
        }


async def test_a_task_as_a_job_needs_the_role_that_the_task_does(live):
    operator = Caller("olga", "operate")
    for task in REGISTRY:
        if task.role == "admin":
            with pytest.raises((Forbidden, Invalid), match=r"admin role|cannot be a job"):
                await live.call(
                    "job.submit", by=operator, command=task.name, args=task.schema["example"]
                )


async def test_outside_its_workflow_a_jobs_own_token_reaches_only_the_states_of_tasks(live):
    job = Caller("a job", "admin", scope="some other workflow")
    for task in (task for task in REGISTRY if task.name != "workflow.state"):
        with pytest.raises(Forbidden):
            task.admit(live.hub, job, task.schema["example"])


def test_what_chooses_code_or_grants_rights_is_for_admins():
    guarded = [task for task in REGISTRY if task.name.startswith(("token.", "node."))]
    assert {task.role for task in guarded if task.writes} == {"admin"}


async def test_discover_gives_an_openrpc_document(live):
    document = await live.call("rpc.discover")
    assert re.fullmatch(r"1\.\d+\.\d+", document["openrpc"])
    assert set(document["info"]) == {"title", "version"}
    methods = {method["name"]: method for method in document["methods"]}
    assert {*methods, "rpc.discover"} == {task.name for task in REGISTRY}
    for name, method in methods.items():
        standard = {key for key in method if not key.startswith("x-")}
        assert standard == {"name", "description", "paramStructure", "params", "result", "examples"}
        required = [param["required"] for param in method["params"]]
        assert required == sorted(required, reverse=True), name
        params = [param["name"] for param in method["params"]]
        assert params == list(openrpc.arguments(REGISTRY.find(name)))
        assert {each["name"] for each in method["examples"][0]["params"]} <= set(params)


def test_every_schema_is_valid_json_schema():
    schemas = [task.schema[part] for task in REGISTRY for part in ("args", "result")]
    Draft202012Validator.check_schema({"anyOf": schemas})
