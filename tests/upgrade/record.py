"""Runs a release, kills it in the middle of its work, and saves what it stored.

python -m tests.upgrade.record 0.1.0 32bc7e3
"""

import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.support.postgres import Postgres
from tests.support.processes import HubProcess
from tests.support.waiting import until
from tests.support.watching import is_gone
from tests.upgrade import snapshot

NO_SUCH_PID = 2**22  # above any system's limit, so that a test can signal nobody's process

SETTINGS = """
[job_types.double]
python = "chores:double"
args.properties.n = { type = "integer" }
"""
CHORES = """
import os, pathlib, time

def double(n):
    home = pathlib.Path(__file__).parent
    with (home / "ledger").open("a") as ledger:
        print("function", file=ledger)
    print(os.getpid(), flush=True)
    while not (home / "go").exists():
        time.sleep(0.05)
    return {"doubled": 2 * n}
"""
FLOW = """
[scheduler]
    allow implicit tasks = True
[scheduling]
    cycling mode = integer
    initial cycle point = 1
    final cycle point = 2
    [[graph]]
        P1 = '''
            publish[-P1] => fetch => model
            model:half & model => publish
        '''
[runtime]
    [[root]]
        pre-script = cd "$CYLC_WORKFLOW_RUN_DIR/../../.." && echo "$CYLC_TASK_ID" >> ledger
    [[model]]
        script = echo $$; until [ -e go ]; do sleep 0.05; done; cylc message half
        [[[outputs]]]
            half = half
    [[publish]]
        script = echo "$CYLC_TASK_CYCLE_POINT $COLOUR" >> published
        [[[environment]]]
            COLOUR = red
"""


def begin_work(client, home):
    """Return the pid of the job that is to be lost, and those of the jobs that are to finish."""
    gate = "echo $$; until [ -e go ]; do sleep 0.05; done"

    def shell(name, script="", **options):
        args = {"script": f"echo {name} >> ledger; {script}", "cwd": str(home)}
        return {"command": "shell", "args": args, **options}

    def pid_of(job):
        return int(until(lambda: client.job.log(id=job)["text"]))

    client.queue.put(name="single", limit=1)
    process = client.job.submit(**shell("process", f"{gate}; echo end; exit 7", queue="single"))
    client.job.submit(**shell("queued", queue="single", idempotency_key="once"))
    function = client.job.submit(command="double", args={"n": 21})
    lost = client.job.submit(**shell("lost", gate))
    retry = shell("retry", '[ "$TOCKWORK_ATTEMPT" = 2 ]', retries=1, retry_delay=600)
    retry = client.job.submit(**retry)["id"]
    until(lambda: client.job.get(id=retry)["error"])

    failing = shell("schedule", "[ -e go ]")
    client.clockwork.put(name="Backup", rule="every 3 days", zone="Europe/Berlin", **failing)
    client.job.wait(id=client.clockwork.fire(name="Backup")["job"])
    client.clockwork.put(name="Tea", rule="in 10 minutes", zone="UTC", **shell("tea"))

    steps = [
        {"id": "first", "task": "job.submit", "args": shell("plan-1", gate)},
        {"task": "job.wait", "args": {"id": "${steps.first.id}"}},
        {"id": "second", "task": "job.submit", "args": shell("plan-2")},
        {"task": "job.wait", "args": {"id": "${steps.second.id}"}},
    ]
    client.plan.put(name="Chores", plan={"steps": steps})
    client.plan.run(name="Chores")
    in_plan = until(
        lambda: [j for j in client.items("job.list") if j["args"] == steps[0]["args"]["args"]]
    )

    client.workflow.put(name="forecast", source=FLOW)
    client.workflow.play(name="forecast")
    client.broadcast.put(workflow="forecast", points=["2"], settings=["[environment]COLOUR=blue"])
    model = until(
        lambda: [
            task["job"]
            for task in client.items("workflow.tasks", name="forecast")
            if (task["id"], task["state"]) == ("1/model", "running")
        ]
    )
    finishing = [process["id"], function["id"], in_plan[0]["id"], *model]
    return pid_of(lost["id"]), list(map(pid_of, finishing))


def record(release, code, home, database):
    env = {
        "PYTHONPATH": ":".join(
            str(code / part) for part in ("schemas", "server", "tasks", "clients")
        )
    }
    with closing(
        HubProcess(home, database=database, node="hub", settings=SETTINGS, env=env)
    ) as hub:
        (home / "chores.py").write_text(CHORES)
        lost, finishing = begin_work(hub.start().client, home)
        hub.kill()
    os.killpg(os.getpgid(lost), signal.SIGKILL)
    (home / "go").touch()
    until(lambda: all(map(is_gone, finishing)))
    time.sleep(1)  # for their wrappers to write the statuses
    for path in (home / "attempts").iterdir():
        path.write_text(re.sub(r"pid \d+", f"pid {NO_SUCH_PID}", path.read_text()))
    folder = snapshot.folder_of(release, database)
    snapshot.save(folder, home, database, now=time.time())
    for path in folder.iterdir():
        path.write_text(path.read_text().replace(f"'{socket.gethostname()}'", "'example'"))


def main(release, commit):
    postgres = Postgres()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            code = Path(scratch)
            archive = subprocess.run(["git", "archive", commit], check=True, capture_output=True)
            subprocess.run(["tar", "-x", "-C", code], input=archive.stdout, check=True)
            record(release, code, code / "on-sqlite", None)
            record(release, code, code / "on-postgresql", postgres.new_database())
    finally:
        postgres.remove()


if __name__ == "__main__":
    main(*sys.argv[1:])
