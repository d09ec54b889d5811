"""What `make run` runs."""

import os
import signal
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

DEMO = Path(__file__).parents[2] / "scripts/demo.py"


def test_the_demo_shows_a_firing_and_what_to_try_and_stops_on_ctrl_c(whole_system, tmp_path):
    command = [sys.executable, DEMO, tmp_path / "home", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as demo:
        try:
            said = "".join(takewhile(lambda line: "Ctrl-C stops" not in line, demo.stdout))
            second = subprocess.run(command, capture_output=True, text=True, check=False)
        finally:
            os.killpg(demo.pid, signal.SIGINT)

    assert "Listening on http://127.0.0.1:" in said
    assert "its job printed: Job 1 was due at 2" in said
    assert "tockwork schedule history Heartbeat" in said
    assert (second.returncode, "already runs" in second.stderr) == (1, True)
    assert demo.returncode == 0
