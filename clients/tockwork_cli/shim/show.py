"""cylc show"""

import json
from collections.abc import Iterator, Mapping

from tockwork_cli.output import Item, tell
from tockwork_cli.shim.calls import call, target_of
from tockwork_cli.shim.looking import marks, state_of
from tockwork_cli.shim.parser import Parser
from tockwork_tasks.workflow.environment import user_name

_USUAL_META = dict.fromkeys(("title", "description", "URL"), "")


def show(argv: list[str]) -> None:
    parser = Parser("show", "WORKFLOW[//POINT/TASK ...]")
    parser.add_option("--list-prereqs", action="store_true", help="Only the prerequisites.")
    parser.add_option("--json", action="store_true")
    parser.add_option("--task-def", action="append", metavar="TASK", help="Only its [meta].")
    options, args = parser.parse_args(argv)
    target = target_of(args)
    data: dict[str, object]
    if options.task_def:
        metas = {task: _task_meta(target.workflow, task) for task in options.task_def}
        data, lines = {**metas}, [line for meta in metas.values() for line in _meta_lines(meta)]
    elif not target.parts:
        meta = _USUAL_META | call("show", target.workflow)["meta"]
        data, lines = {**meta}, _meta_lines(meta)
    else:
        tasks = call("show", target.workflow, ids=target.ids)["items"]
        data = {task["id"]: _as_json(target.workflow, task) for task in tasks}
        lines = []
        for task in tasks:
            lines += ["", f"Task ID: {task['id']}"] if tasks[1:] else []
            lines += _awaited(task) if options.list_prereqs else _task_lines(task)
    tell(json.dumps(data, indent=4) if options.json else "\n".join(lines))


def _task_meta(workflow: str, task: str) -> dict[str, str]:
    settings = call("config", workflow, item=f"[runtime][{task}]")["value"]
    return _USUAL_META | dict(settings.get("meta", {}))


def _meta_lines(meta: Mapping[str, str]) -> list[str]:
    return [f"{key}: {value or '(not given)'}" for key, value in (_USUAL_META | dict(meta)).items()]


def _tick(is_so: bool) -> str:
    return "\N{CHECK MARK}" if is_so else "\N{VECTOR OR CROSS PRODUCT}"


def _awaited(task: Item) -> list[str]:
    outputs = (each for condition in task["prerequisites"] for each in condition["outputs"])
    return [f"{each['id']} {each['message']}" for each in outputs]


def _task_lines(task: Item) -> Iterator[str]:
    yield from _meta_lines(task["meta"])
    yield f"state: {state_of(task)}"
    unmet = f"('{_tick(False)}': not satisfied)"
    yield f"prerequisites: {unmet if task['prerequisites'] else '(None)'}"
    for condition in task["prerequisites"]:
        has_choice = "|" in condition["expression"]
        if has_choice:
            yield f"  {_tick(condition['met'])} {condition['expression']}"
        for place, each in enumerate(condition["outputs"]):
            alias = f"\t{place} = " if has_choice else ""
            yield f"  {_tick(each['met'])} {alias}{each['id']} {each['message']}"
    yield f"outputs: ('{_tick(False)}': not completed)"
    yield from (f"  {_tick(each['met'])} {task['id']} {each['output']}" for each in task["outputs"])
    if task["triggers"]:
        yield f"other: {unmet}"
        for each in task["triggers"]:
            yield f'  {_tick(each["met"])} xtrigger "{each["label"]} = {each["call"]}"'
    yield f"output completion: {'complete' if task['complete'] else 'incomplete'}"
    yield f"  {_tick(task['complete'])} {task['completion']}"


def _as_json(workflow: str, task: Item) -> dict[str, object]:
    meta = {key: task["meta"].get(key, "") for key in _USUAL_META}
    own = {key: value for key, value in task["meta"].items() if key not in meta}
    return {
        "id": f"~{user_name()}/{workflow}//{task['id']}",
        "name": task["name"],
        "cyclePoint": task["point"],
        "state": task["state"],
        **{f"is{mark.title()}": is_so for mark, is_so in marks(task).items()},
        "flowNums": "[1]",
        "task": {"meta": meta | {"userDefined": own}},
        "prerequisites": list(map(_condition_as_json, task["prerequisites"])),
        "outputs": [
            {"label": each["output"], "message": each["message"], "satisfied": each["met"]}
            for each in task["outputs"]
        ],
        "xtriggers": [
            {"id": each["call"], "label": each["label"], "satisfied": each["met"]}
            for each in task["triggers"]
        ],
        "runtime": {"completion": task["completion"]},
    }


def _condition_as_json(condition: Item) -> dict[str, object]:
    parts = [
        {
            "exprAlias": str(place),
            "taskId": each["id"],
            "reqState": each["message"],
            "satisfied": each["met"],
        }
        for place, each in enumerate(condition["outputs"])
    ]
    return {
        "expression": condition["expression"],
        "conditions": parts,
        "satisfied": condition["met"],
    }
