"""Short ways to write steps, and to run them on a LiveHub."""

from tests.support.waiting import PATIENCE, eventually


def step(task, /, *, step_id=None, for_each=None, go_on=False, **args):
    keys = {"id": step_id, "for_each": for_each, "continue_on_error": go_on or None}
    return {"task": task, "args": args} | {k: v for k, v in keys.items() if v is not None}


def shell(script, step_id=None, **args):
    return step("job.submit", step_id=step_id, command="shell", args={"script": script, **args})


def wait_for(step_id, **options):
    return step("job.wait", id=f"${{steps.{step_id}.id}}", **options)


def noop(step_id=None, **args):
    return step("job.submit", step_id=step_id, command="noop", args=args)


async def run(live, plan=None, **args):
    given = {} if plan is None else {"plan": plan}
    return await live.call("plan.run", **given, **args, wait=PATIENCE)


async def faults_of(live, plan, **args):
    return (await live.call("plan.check", plan=plan, **args))["faults"]


async def listed(live, task, /, **args):
    return (await live.call(task, limit=1000, **args))["items"]


async def reached(live, id, done):
    async def look():
        return (await live.call("plan.get", id=id))["done"] >= done

    await eventually(look)


def states(run):
    return [each["state"] for each in run["steps"]]
