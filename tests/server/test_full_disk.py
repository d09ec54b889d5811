"""A real Hub whose disk fills up, and then has room again."""

import os
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from tests.support.gates import Gate
from tests.support.processes import HubProcess
from tests.support.waiting import PATIENCE, until
from tests.support.watching import is_gone
from tockwork.errors import Unavailable

UNSHARE = ["unshare", "--map-root-user", "--mount"]
MOUNT = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs"]

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="It needs Linux's ways to fill a disk"
)


def submit_until_refused(client):
    acknowledged = []

    def submit():
        for _ in range(1000):
            acknowledged.append(client.job.submit(command="absent", args={"a": "x" * 9000})["id"])

    with pytest.raises(Unavailable, match="its disk is full"):
        submit()
    return acknowledged


def assert_all_kept_after_a_kill(hub, acknowledged):
    hub.kill()
    hub.start()
    assert [job["id"] for job in hub.client.items("job.list", command="absent")][
        ::-1
    ] == acknowledged


def test_writes_that_fail_lose_nothing_that_was_acknowledged(served):
    process = psutil.Process(served.process.popen.pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (2**20, usual[1]))
    acknowledged = submit_until_refused(served.client)
    assert served.client.job.get(id=acknowledged[-1])["state"] == "queued"
    process.rlimit(psutil.RLIMIT_FSIZE, usual)
    acknowledged.append(served.client.job.submit(command="absent")["id"])
    assert_all_kept_after_a_kill(served, acknowledged)


def test_jobs_live_through_a_full_disk_and_the_hub_goes_on_when_there_is_room(
    whole_system, tmp_path
):
    (tmp_path / "disk").mkdir()
    if subprocess.run([*UNSHARE, *MOUNT, tmp_path / "disk"], capture_output=True).returncode:
        pytest.skip("This user may not mount a tmpfs, even in a namespace of its own")
    scenario = [*UNSHARE, sys.executable, "-m", "tests.server.test_full_disk", tmp_path]
    subprocess.run(scenario, cwd=Path(__file__).parents[2], check=True)


def on_a_small_disk(hub, folder):
    client, full, room = hub.client, Gate(folder / "full"), Gate(folder / "room")

    def begin(script):
        id = client.job.submit(command="shell", args={"script": f"echo $$; {script}"})["id"]
        return id, int(until(lambda: client.job.log(id=id)["text"]))

    ending, pid = begin(f"{full.wait}; exit 7")
    talker, _ = begin(f"{full.wait}; seq 40000; touch {folder}/said; {room.wait}; echo last")
    follower = client.job.submit(command="shell", args={"script": "echo whole"})["id"]
    ballast = folder / "disk/ballast"
    with suppress(OSError):
        ballast.write_bytes(os.urandom(2**23))
    acknowledged = submit_until_refused(client)
    full.open()
    until(lambda: is_gone(pid) and (folder / "said").exists())
    assert client.job.get(id=follower)["state"] == "queued"

    ballast.unlink()
    room.open()
    ends = [client.job.wait(id=id, timeout=PATIENCE) for id in (ending, talker, follower)]
    assert [(job["exit_code"], job["attempt"]) for job in ends] == [(7, 1), (0, 1), (0, 1)]
    assert client.job.log(id=talker)["text"].endswith("last\n")
    assert client.job.log(id=follower)["text"] == "whole\n"
    assert_all_kept_after_a_kill(hub, acknowledged)


if __name__ == "__main__":
    scratch = Path(sys.argv[1])
    subprocess.run([*MOUNT, scratch / "disk"], check=True)
    with closing(HubProcess(scratch / "disk/home", settings="node.slots = 2")) as small:
        on_a_small_disk(small.start(), scratch)
