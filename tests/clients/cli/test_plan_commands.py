import json
import signal
from pathlib import Path

from tests.support.plans import noop, shell, step, wait_for

EXAMPLES = Path(__file__).parents[3] / "examples/plans"
AUDIT = '{"task": "clockwork.put", "args": {"name": "Nightly audit", "rule": "0 2 * * *", "command": "trove.recurring.run"}}'  # noqa: E501


def test_one_put_is_a_plan_that_needs_no_running_hub(cli):
    done = cli("run", "-", input=AUDIT)
    assert (
        done.stdout == "  1  clockwork.put 'Nightly audit'  created\nRun 1 succeeded: 1 created.\n"
    )
    assert "No node offers the job type" in done.stderr
    assert "fire only once `tockwork serve` runs" in done.stderr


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
