"""The work of a campaign: its jobs, schedules, plans and workflows, and what each must obey."""

from pathlib import Path
from random import Random
from typing import Any

from chaos.ledger import SHELL

NARROW = 2  # the limit of the queue `narrow`, and of each workflow's queue
CYCLES = 3
TOLD = "told"  # what `lead` broadcasts to its cycle
RETRIES = {"retries": 20, "retry_delay": 0.1}
BATCH = ("one", "two", "three")  # a plan runs these, and then `last`
BURST = 30  # short Python jobs in one call

# Every process of the job holds a lock. One child leaves the session, one is an orphan too, and one
# sits out TERM.
_WITH_CHILDREN = """
exec 7>>"$FAMILY"; flock --shared 7
setsid sleep 60 &
(setsid sleep 60 &)
(trap '' TERM; sleep 60) &
SPAN=15; begin; finish succeeded
"""

SCHEDULES: dict[str, dict[str, Any]] = {
    "parallel": {"seconds": 1, "missed": "all"},
    "wait": {"seconds": 2, "missed": "once"},
    "skip": {"seconds": 3, "missed": "none"},
}

_FLOW = """
[scheduling]
    cycling mode = integer
    final cycle point = {cycles}
    [[queues]]
        [[[default]]]
            limit = {limit}
    [[graph]]
        P1 = '''
            lead[-P1] => lead => left & right => merge
            lead:ready => early => merge
        '''
[runtime]
    [[root]]
        env-script = '''{shell}'''
        pre-script = begin ${{!SENT_*}} ${{TOLD:-}}
        script = finish succeeded
        execution retry delays = 50*PT1S
        [[[environment]]]
            LABEL = $CYLC_WORKFLOW_ID/$CYLC_TASK_ID
    [[lead]]
        script = '''
            cylc broadcast "$CYLC_WORKFLOW_ID" -p "$CYLC_TASK_CYCLE_POINT" --env TOLD={told} ||
                finish failed
            note say
            cylc message ready || finish failed
            finish succeeded
        '''
        [[[outputs]]]
            ready = ready
    [[left, right, early, merge]]
"""
FLOW = _FLOW.format(cycles=CYCLES, limit=NARROW, shell=SHELL, told=TOLD)
TASKS = ("lead", "left", "right", "early", "merge")


def pieces(label: str) -> list[str]:
    """The labels of the jobs that a plan or a workflow consists of."""
    if label.startswith("flow/"):
        return [f"{label}/{point + 1}/{name}" for point in range(CYCLES) for name in TASKS]
    return [f"{label}/{name}" for name in (*BATCH, "last") if label.startswith("plan/")]


def needs(label: str) -> list[tuple[str, str]]:
    """The entries, as kind and label, that must come before this piece of work starts."""
    match label.split("/"):
        case ["plan", number, "last"]:
            return [("end", f"plan/{number}/{name}") for name in BATCH]
        case ["flow", number, point, "lead"] if point != "1":
            return [("end", f"flow/{number}/{int(point) - 1}/lead")]
        case ["flow", number, point, "left" | "right" | "early" as name]:
            return [("say" if name == "early" else "end", f"flow/{number}/{point}/lead")]
        case ["flow", number, point, "merge"]:
            return [("end", f"flow/{number}/{point}/{name}") for name in ("left", "right", "early")]
    return []


def job(random: Random, label: str) -> dict[str, Any]:
    """A script or a Python function. One in five fails or vanishes at first."""
    first = random.choices(["succeeded", "failed", "lost"], [16, 3, 1])[0]
    span = round(random.uniform(0.02, 0.6), 2)
    options = {"queue": label.partition("/")[0], "transfer": random.random() < 0.5}
    options |= RETRIES if label.startswith("plan/") or random.random() < 0.7 else {}
    if random.random() < 0.3:
        return {"command": "work", "args": {"label": label, "span": span, "first": first}} | options
    env = {"LABEL": label, "SPAN": str(span), "FIRST": first}
    return {
        "command": "shell",
        "args": {"script": f"{SHELL}begin; finish succeeded", "env": env},
    } | options


def far_job(random: Random, label: str, ledger: Path) -> dict[str, Any]:
    """A script behind ssh, where nothing of the node's environment arrives."""
    first = random.choices(["succeeded", "failed", "lost"], [16, 3, 1])[0]
    env = f"LABEL={label} SPAN={random.uniform(0.02, 0.6):.2f} FIRST={first}"
    script = f"{env} CHAOS_NODE=far CHAOS_LEDGER={ledger}{SHELL}begin; finish succeeded"
    return {"command": "far", "args": {"script": script}, **RETRIES}


def burst(random: Random, number: int) -> list[dict[str, Any]]:
    """Python jobs so short that they run in batches. One is slow, and a few fail or vanish."""
    slow, jobs = random.randrange(BURST), []
    for place in range(BURST):
        queue = random.choices(["wide", "narrow"], [9, 1])[0]
        first = random.choices(["succeeded", "failed", "lost"], [94, 5, 1])[0]
        span = 0.3 if place == slow else 0
        args = {"label": f"{queue}/{number}/{place}", "span": span, "first": first}
        jobs.append({"command": "short", "args": args, "queue": queue, **RETRIES})
    return jobs


def job_with_children(label: str, lock: Path) -> dict[str, Any]:
    env = {"LABEL": label, "FAMILY": str(lock)}
    return {"command": "shell", "args": {"script": SHELL + _WITH_CHILDREN, "env": env}}


def schedule(policy: str) -> dict[str, Any]:
    label = f"tick/{policy}/${{TOCKWORK_NOMINAL_TIME// /T}}"
    script = f"{SHELL}LABEL={label}; SPAN=0.7; begin; finish succeeded"
    return {
        "name": policy,
        "rule": f"every {SCHEDULES[policy]['seconds']} seconds",
        "zone": "UTC",
        "while_busy": policy,
        "missed": SCHEDULES[policy]["missed"],
        "at_most": 3,
        "command": "shell",
        "args": {"script": script},
        **RETRIES,
    }


def plan(random: Random, label: str) -> list[dict[str, Any]]:
    def submit(name: str) -> dict[str, Any]:
        return {"id": name, "task": "job.submit", "args": job(random, f"{label}/{name}")}

    batch = [f"${{steps.{name}.id}}" for name in BATCH]
    return [
        *map(submit, BATCH),
        {"task": "job.wait", "for_each": batch, "args": {"id": "${each.item}"}},
        submit("last"),
        {"task": "job.wait", "args": {"id": "${steps.last.id}"}},
    ]
