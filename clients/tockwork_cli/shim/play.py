"""cylc play"""

import time
import uuid

from tockwork_cli.output import print_warnings, say
from tockwork_cli.shim.calls import call, workflow_alone
from tockwork_cli.shim.parser import Parser
from tockwork_cli.workflow.words import UNDER_WAY

_WAIT_SECONDS = 30


def play(argv: list[str]) -> None:
    parser = Parser("play", "WORKFLOW")
    for dest, *names in (
        ("start", "--start-cycle-point", "--startcp"),
        ("initial", "--initial-cycle-point", "--icp"),
        ("final", "--final-cycle-point", "--fcp"),
        ("stop_after", "--stop-cycle-point", "--stopcp"),
        ("hold_after", "--hold-after", "--hold-cycle-point", "--holdcp"),
    ):
        parser.add_option(*names, dest=dest, metavar="POINT")
    parser.add_option("-t", "--start-task", "--starttask", action="append", metavar="POINT/TASK")
    parser.add_option("-m", "--mode", choices=("live", "dummy", "simulation"))
    parser.add_option("--pause", action="store_true", default=False)
    parser.add_option("-N", "--no-detach", "--non-daemon", action="store_true", help="Wait for it.")
    parser.add_option("--abort-if-any-task-fails", dest="abort_on_failure", action="store_true")
    parser.ignore("--format")
    options, args = parser.parse_args(argv)
    name = workflow_alone(args)
    same_names = ("start", "initial", "final", "stop_after", "mode", "abort_on_failure")
    chosen = {key: getattr(options, key) for key in same_names}
    chosen["start_tasks"] = options.start_task
    paused = options.pause or options.hold_after is not None
    print_warnings(call("play", name, paused=paused, idempotency_key=uuid.uuid4().hex, **chosen))
    if options.hold_after is not None:
        call("hold", name, after=options.hold_after)
        call("play", name, paused=options.pause)
    if options.no_detach:
        _wait(name)
    print("Done")


def _wait(name: str) -> None:
    while (workflow := call("wait", name, timeout=_WAIT_SECONDS))["state"] in UNDER_WAY:
        time.sleep(0 if workflow["state"] == "running" else 1)  # only that state is waited out
    if workflow["state"] == "aborted":
        say(workflow["reason"])
        raise SystemExit(1)
