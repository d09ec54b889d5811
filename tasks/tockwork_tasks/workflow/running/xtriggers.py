"""Making one xtrigger call."""

import json
import os
import sys
from collections.abc import Mapping
from typing import Any

from tockwork_server.errors import Invalid
from tockwork_server.parts import Parts
from tockwork_tasks.workflow.definition.model import XtriggerCall
from tockwork_tasks.workflow.definition.names import SHORT_QUALIFIERS
from tockwork_tasks.workflow.definition.xtriggers import WORKFLOW_STATE
from tockwork_tasks.workflow.engine import pruned, queries
from tockwork_tasks.workflow.engine.rows import RunRow
from tockwork_tasks.workflow.engine.run import RunView
from tockwork_tasks.workflow.environment import folder_variables, name_variables
from tockwork_tasks.workflow.running import folders, xtrigger_child
from tockwork_tasks.workflow.versions import DefinitionCache, key_of

Results = dict[str, Any]


async def make_call(hub: Parts, row: RunRow, call: XtriggerCall) -> Results | None:
    """Its results, or None if it is not yet met. Raises Invalid if it broke."""
    if call["function"] == WORKFLOW_STATE:
        return await _workflow_state(hub, call["kwargs"])
    folder = hub.home.root / row.folder
    await folders.prepare(hub, row.id, folder, row.version)
    more = hub.job_environment.get("CYLC_PYTHONPATH", "").split(os.pathsep)
    paths = [str(folder / "lib/python"), *filter(None, more)]
    argv = [sys.executable, "-P", xtrigger_child.__file__, json.dumps(call), *paths]
    env = name_variables(row.name) | folder_variables(folder)
    status, output, errors = await hub.commands.execute(argv, env, folder)
    if status is None:
        raise Invalid("It ran past the process pool timeout, and was killed.")
    try:
        met, results = json.loads(output)
    except ValueError:
        last_words = folders.last_words(errors, folder)
        raise Invalid(last_words or f"It exited with status {status}.") from None
    return dict(results) if met else None


async def _workflow_state(hub: Parts, args: Mapping[str, Any]) -> Results | None:
    workflow, _, id = args["workflow_task_id"].partition("//")
    cycle, _, rest = id.partition("/")
    name, _, wanted = rest.partition(":")
    wanted = wanted or "succeeded"
    row = await hub.store.read(lambda db: queries.find_by_cylc_id(db, workflow))
    if row is None:
        return None
    flow = await hub.service(DefinitionCache).load(key_of(row))
    point = flow.cycling.parse(cycle)
    if args.get("offset"):
        point = flow.cycling.add(point, flow.cycling.axis.step(str(args["offset"])))
    task = await hub.store.read(lambda db: pruned.recall(RunView(hub, db, row), point, name))
    if task is None and args.get("accept_pre_start_tasks") and point < flow.definition.start:
        return {"workflow": workflow, "task": name, "point": flow.spell(point)}
    if task is None:
        return None
    done = set(task.outputs or ())
    if args.get("is_message"):
        custom = flow.tasks[name].outputs.messages if name in flow.tasks else {}
        kind, met = "message", wanted in {custom.get(output, output) for output in done}
    else:
        done |= {"finished"} if done & {"succeeded", "failed"} else set()
        kind = "trigger" if args.get("is_trigger") else "status"
        met = wanted == task.state or SHORT_QUALIFIERS.get(wanted, wanted) in done
    return {"workflow": workflow, "task": name, "point": task.cycle, kind: wanted} if met else None
