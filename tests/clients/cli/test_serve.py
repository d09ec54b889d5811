import signal
import stat

from tests.support.waiting import until

SLOW = """
[node]
stop_grace = 600
[job_types.slow]
description = "Sleeps."
python = "slow:run"
"""


def test_a_stop_waits_for_a_python_job_until_a_second_signal(serve, tmp_path, gate):
    (tmp_path / "slow.py").write_text(
        f"import os\ndef run(): os.system({f'echo in; {gate.wait}'!r})"
    )
    hub = serve(settings=SLOW, node="north", env={"PYTHONPATH": tmp_path})
    assert stat.S_IMODE(hub.home.stat().st_mode) == 0o700
    job = hub.client.job.submit(command="slow")
    until(lambda: hub.client.job.log(id=job["id"])["text"])

    hub.process.send(signal.SIGINT)
    hub.process.printed("Stopping")
    running = hub.client.job.get(id=job["id"])
    assert (running["state"], running["node"]) == ("running", "north")

    hub.stop()
    assert "Traceback" not in hub.process.output
    assert not (hub.home / "hub.json").exists()


def test_a_port_in_use_is_refused_in_one_line(served, cli):
    refused = cli("serve", "--port", served.url.rpartition(":")[2], status=2)
    assert refused.stderr.count("\n") == 1
    assert "Choose another with --host or --port" in refused.stderr


def test_an_empty_node_name_is_refused(cli):
    assert "--node: It is empty" in cli("serve", "--port", 0, "--node", "", status=2).stderr
