"""`tockwork workflow run`, on a temporary Hub unless a test starts one."""

import signal

import psutil

from tests.support.flows import EXAMPLES, states, write_flow
from tests.support.waiting import until


def test_the_restaurant_serves_every_table_within_its_queues(cli):
    ran = cli.json("workflow", "run", EXAMPLES / "restaurant", "--set", "SECONDS_PER_DISH=0")
    assert (ran["name"], ran["state"]) == ("restaurant", "completed")
    bills = (cli.home / ran["folder"] / "share/bills").read_text().splitlines()
    assert len(set(bills)) == 16
    assert "table 4: goulash" in bills
    for queue, limit in (("stoves", 3), ("pastry", 2)):
        spans = [(t["started"], t["ended"]) for t in ran["tasks"] if t["queue"] == queue]
        assert 0 < max(sum(a <= start < b for a, b in spans) for start, _ in spans) <= limit


def test_the_forecast_warns_of_frost_at_midnight_alone(cli):
    ran = cli.json("workflow", "run", EXAMPLES / "forecast")
    assert set(states(ran["tasks"]).values()) == {"succeeded"}
    assert [t["point"] for t in ran["tasks"] if t["name"] == "warn_growers"] == ["20250301T0000Z"]
    bulletin = cli.home / ran["folder"] / "share/cycle/20250301T1800Z/bulletin"
    assert bulletin.read_text() == "20250301T1800Z 5 C\n"


def test_a_stall_ends_the_command_with_its_cause_and_the_next_run_is_fresh(cli, tmp_path):
    folder = write_flow(tmp_path / "flow", "a => b", {"a": "echo the oven is cold; false"})
    printed = cli("workflow", "run", folder, status=1).stdout
    assert "flow: stalled" in printed
    assert "The log of 1/a ends:\nthe oven is cold" in printed
    ran = cli.json("workflow", "run", write_flow(folder, "a => b"))
    assert (ran["run"], states(ran["tasks"])) == (2, {"1/a": "succeeded", "1/b": "succeeded"})


def _started_run(cli, tmp_path, gate):
    pid = tmp_path / "pid"
    folder = write_flow(tmp_path / "flow", "a => b", {"a": f"echo $$ > {pid}; {gate.wait}"})
    run = cli.start("workflow", "run", folder)
    return run, psutil.Process(int(until(lambda: pid.exists() and pid.read_text())))


def _is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_ctrl_c_kills_the_jobs_and_stops_the_run(cli, tmp_path, gate):
    run, job = _started_run(cli, tmp_path, gate)
    run.send(signal.SIGINT)
    assert run.wait() == 1
    assert "flow: stopped" in run.output
    until(lambda: _is_gone(job))


def test_a_run_that_was_killed_makes_way_for_the_next(cli, tmp_path, gate):
    run, job = _started_run(cli, tmp_path, gate)
    run.send(signal.SIGKILL)
    run.wait()
    ran = cli.json("workflow", "run", write_flow(tmp_path / "flow", "c"))
    assert (ran["run"], states(ran["tasks"])) == (2, {"1/c": "succeeded"})
    until(lambda: _is_gone(job))


def test_a_run_whose_hub_is_down_is_left_for_that_hub(serve, tmp_path):
    hub, folder = serve(), write_flow(tmp_path / "flow", "a")
    hub.cli("workflow", "put", folder)
    hub.client.workflow.play(name="flow", paused=True)
    hub.kill()
    assert "is paused" in hub.cli("workflow", "run", folder, status=2).stderr


def test_a_run_that_stalled_goes_on_once_a_hub_serves(cli, serve, tmp_path):
    folder = write_flow(tmp_path / "flow", "a => b", {"a": "(( CYLC_TASK_SUBMIT_NUMBER > 1 ))"})
    assert "'tockwork workflow play flow'" in cli("workflow", "run", folder, status=1).stderr
    hub = serve().client
    assert hub.workflow.get(name="flow")["state"] == "stopped"
    hub.workflow.play(name="flow")
    hub.workflow.trigger(name="flow", ids=["1/a"])
    assert hub.workflow.wait(name="flow")["state"] == "completed"


def test_a_run_makes_way_that_only_waits_out_its_restart_timeout(served, tmp_path):
    folder = write_flow(tmp_path / "flow", "a")
    served.cli("workflow", "run", folder)
    assert served.client.workflow.play(name="flow")["state"] == "running"
    assert served.cli.json("workflow", "run", folder)["run"] == 2


def test_a_template_sees_the_callers_environment_and_the_audit_does_not(served, tmp_path):
    flow = write_flow(tmp_path / "flow", "{{ environ['DISH'] }}") / "flow.cylc"
    flow.write_text(f"#!jinja2\n{flow.read_text()}")
    ran = served.cli.json("workflow", "run", flow.parent, env={"DISH": "soup"})
    assert states(ran["tasks"]) == {"1/soup": "succeeded"}
    audited = served.client.call("audit.list")["items"]
    assert "DISH" in str(audited)  # in the template
    assert "soup" not in str(audited)


def test_initial_stands_in_for_a_missing_initial_point(cli, tmp_path):
    (file := tmp_path / "open.cylc").write_text(
        "[scheduling]\nfinal cycle point = +P1D\n[[graph]]\nP1D = a\n[runtime]\n[[a]]\n"
    )
    assert "--initial" in cli("workflow", "validate", file, status=2).stderr
    cli("workflow", "validate", file, "--icp", "2030")
    ran = cli.json("workflow", "run", file, "--icp", "2030", "--mode", "skip")
    assert list(states(ran["tasks"])) == ["20300101T0000Z/a", "20300102T0000Z/a"]
