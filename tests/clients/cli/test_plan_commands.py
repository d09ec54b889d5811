import json
import signal
from pathlib import Path

import pytest

from tests.support.plans import noop, shell, step, wait_for
from tests.support.waiting import until
from tockwork.errors import Forbidden

EXAMPLES = Path(__file__).parents[3] / "examples/plans"
FLOW = "[scheduling]\n[[graph]]\nR1 = a\n[runtime]\n[[a]]\nscript = true\n"
AUDIT = '{"task": "clockwork.put", "args": {"name": "Nightly audit", "rule": "0 2 * * *", "command": "trove.recurring.run"}}'  # noqa: E501


def test_one_put_is_a_plan_that_needs_no_running_hub(cli):
    done = cli("run", "-", input=AUDIT)
    assert (
        done.stdout == "  1  clockwork.put 'Nightly audit'  created\nRun 1 succeeded: 1 created.\n"
    )
    assert "No node offers the job type" in done.stderr
    assert "fire only once 'tockwork serve' runs" in done.stderr
    twice = cli("run", "-", input=f"{AUDIT}\n{AUDIT}")
    assert twice.stderr.count("No node offers the job type") == 1


def test_a_plan_of_puts_is_checked_applied_and_then_left_alone(served):
    plan = EXAMPLES / "schedules.yaml"
    assert "3 would be created" in served.cli("run", plan, "--check").stdout
    done = served.cli("run", plan, "--var", "zone=Asia/Tokyo")
    assert "succeeded: 3 created" in done.stdout
    assert "tockwork serve" not in done.stderr
    assert "succeeded: 3 left alone" in served.cli("run", plan, "--var", "zone=Asia/Tokyo").stdout


def test_faults_are_given_with_file_line_and_step(served, tmp_path):
    (tmp_path / "p.yaml").write_text(
        "- task: job.lst\n- task: queue.put\n  args:\n    name: q\n    limit: many\n"
    )
    for options in ([], ["--check"]):
        errors = served.cli("run", "p.yaml", *options, status=2, cwd=tmp_path).stderr
        assert "p.yaml:1: Step 1 (job.lst): No task is named" in errors
        assert "p.yaml:5: Step 2 (queue.put): 'limit' must be a whole number" in errors


def test_a_failed_run_exits_with_1_and_can_be_resumed(served):
    plan = json.dumps([noop(), step("clockwork.delete", name="later")], indent=1)
    done = served.cli("run", "-", "--json", input=plan, status=1)
    id = json.loads(done.stdout)["id"]
    assert "<stdin>:9: Step 2" in done.stderr
    assert f"tockwork plan resume {id}" in done.stderr
    served.client.call("clockwork.put", name="later", rule="@daily", command="noop")
    assert f"Run {id} succeeded: 2 done." in served.cli("plan", "resume", id).stdout


def test_ctrl_c_cancels_the_run(served, gate, tmp_path):
    (tmp_path / "p.json").write_text(json.dumps([shell(gate.wait, "it"), wait_for("it")]))
    process = served.cli.start("run", tmp_path / "p.json")
    process.printed(r"1  job.submit \(it\)  done")
    process.send(signal.SIGINT)
    assert process.wait() == 1
    [run] = served.client.call("plan.history", limit=1)["items"]
    assert run["state"] == "cancelled"
    assert "1 done, 1 cancelled" in served.cli("plan", "get", run["id"]).stdout
    assert "is cancelled" in served.cli("plan", "cancel", run["id"]).stdout


def test_a_stored_plan_is_put_run_listed_and_deleted(served):
    cli = served.cli
    assert "was created" in cli("plan", "put", "hello", EXAMPLES / "hello.json").stdout
    run = cli.json("run", "--stored", "hello", "--var", "who=you")
    assert (
        served.client.call("job.log", id=run["steps"][0]["result"]["id"])["text"] == "Hello, you.\n"
    )
    assert cli.json("plan", "get", "hello") == json.loads((EXAMPLES / "hello.json").read_text())
    assert "hello" in cli("plan", "list").stdout
    assert "2/2" in cli("plan", "runs", "hello").stdout
    assert "was deleted" in cli("plan", "delete", "hello").stdout


def test_an_export_rebuilds_everything_in_an_empty_base_folder(serve):
    hub = serve()
    call, tricky = hub.client.call, "echo ${a.b} $${c} ${HOME} ${vars.x"
    inner = [noop(x="${vars.x}", y="$${vars.y}")]
    call("queue.put", name="q", limit=2)
    call("plan.put", name="p ${a.b}", plan=inner)
    usual = {"rule": "every 3 days at 06:30", "anchor": "2026-01-02T00:00Z", "zone": "Asia/Tokyo"}
    options = {"queue": "q", "retries": 2, "timeout": 9, "jitter": 5, "while_busy": "skip"}
    call("clockwork.put", name="a", **usual, **options, command="shell", args={"script": tricky})
    call("clockwork.put", name="b", **usual, command="plan.run", args={"plan": inner}, paused=True)
    call("clockwork.put", name="c", rule="in 20 days", command="noop")
    call("clockwork.pause", name="c", until="2200-01-01T00:00Z")
    call("clockwork.put", name="fired", rule="in 1 second", command="noop")
    until(lambda: call("clockwork.get", name="fired")["finished"])

    files = [{"path": "bin/x", "text": tricky, "executable": True}, {"path": "b", "base64": "AP8="}]
    call("workflow.put", name="text", source=FLOW.replace("true", "echo $${c}"), files=files)
    call("workflow.put", name="json", definition={"graph": "a", "tasks": {"a": {"script": tricky}}})

    exported = hub.cli("export").stdout
    assert "fired" not in exported
    assert "succeeded: 8 left alone" in hub.cli("run", "-", input=exported).stdout
    other = serve("other")
    other.cli("run", "-", input=exported)
    assert other.cli("export").stdout == exported
    for name in "abc":
        was, now = (each.client.call("clockwork.get", name=name) for each in (hub, other))
        assert was | {"now": 0} == now | {"now": 0}
    for name in ("text", "json"):
        assert other.client.call("workflow.source", name=name) == call("workflow.source", name=name)


def test_a_plan_puts_a_workflow_from_the_folder_beside_it_and_waits_for_it(served, tmp_path):
    (tmp_path / "flow").mkdir()
    (tmp_path / "flow/flow.cylc").write_text(FLOW)
    steps = [step("workflow.put", name="w", folder="flow")]
    steps += [step("workflow.play", name="w"), step("workflow.wait", name="w")]
    (tmp_path / "p.json").write_text(json.dumps(steps))
    run = served.cli.json("run", tmp_path / "p.json")
    assert run["steps"][2]["result"]["state"] == "completed"


def test_what_an_operator_stored_gains_no_rights_through_an_export(serve):
    hub, other = serve(), serve("other")
    owners = {"vars": {"f": "a"}, "steps": [shell("echo $F", env={"F": "${vars.f}"})]}
    hub.client.call("plan.put", name="owners", plan=owners)
    feed = {"name": "owners", "vars": {"f": "chosen"}}
    job = {"command": "plan.run", "args": feed}
    puts = [
        step("clockwork.put", name="s", rule="0 0 1 1 *", **job),
        step("plan.put", name="p", plan=step("plan.run", **feed)),
        step(
            "workflow.put", name="w", definition={"graph": "a", "tasks": {"a": {"command": "noop"}}}
        ),
    ]
    hub.cli("run", "-", input=json.dumps([each | {"role": "operate"} for each in puts]))

    other.cli("run", "-", input=hub.cli("export").stdout)
    kept = {"clockwork.get": "s", "plan.source": "p", "workflow.source": "w"}
    assert {other.client.call(task, name=name)["role"] for task, name in kept.items()} == {
        "operate"
    }
    assert other.client.call("plan.source", name="owners")["role"] == "admin"
    assert "needs the admin role" in other.cli("run", "--stored", "p", status=1).stderr


def test_a_reference_beside_a_script_does_not_hide_the_role_that_it_needs(served):
    job = {"command": "shell", "args": {"script": "true"}, "retries": "${vars.n}"}
    inner = {"vars": {"n": 0}, "steps": [step("job.submit_many", jobs=[job]) | {"role": "operate"}]}
    with pytest.raises(Forbidden, match="'shell' needs the admin role"):
        served.client.call("plan.put", name="p", plan=inner)


@pytest.mark.parametrize("options", [["--check"], []])
def test_a_missing_folder_is_listed_with_the_other_faults(served, options):
    plan = "- task: workflow.put\n  args:\n    name: w\n    folder: gone\n- task: job.lst"
    said = served.cli("run", "-", *options, input=plan, status=2).stderr
    assert "<stdin>:4: Step 1 (workflow.put): There is no folder gone." in said
    assert "<stdin>:5: Step 2 (job.lst): No task" in said
    assert "Unknown argument" not in said
