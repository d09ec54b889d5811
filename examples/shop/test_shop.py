"""The shop on a real Hub. Run this with pytest."""

import subprocess
import sys
from pathlib import Path

import pytest

from tockwork import Invalid
from tockwork.testing import throwaway_hub

HERE = Path(__file__).parent
TOCKWORK = Path(sys.executable).with_name("tockwork")


@pytest.fixture
def hub(tmp_path):
    env = {"PYTHONPATH": str(HERE), "SHOP_DATABASE": str(tmp_path / "shop.db")}
    with throwaway_hub((HERE / "job_types.toml").read_text(), env=env) as hub:
        apply = [TOCKWORK, "apply", HERE / "plan.yaml", "--home", hub.location.folder]
        subprocess.run(apply, check=True)
        yield hub


def order(hub, cents):
    args = {"email": "ada@example.org", "cents": cents}
    return hub.job.wait(id=hub.job.submit(command="shop.place_order", args=args, retries=3)["id"])


def test_an_order_gets_one_reminder_and_counts_in_the_takings(hub):
    id = order(hub, 1250)["result"]

    again = {"command": "shop.remind", "args": {"order": id}, "unique": f"order {id}"}
    reminder = hub.job.submit(**again)
    assert reminder["existing"]
    assert hub.job.why(id=reminder["id"])["code"] == "delayed"
    hub.job.retry(id=reminder["id"])  # in place of waiting a day
    hub.job.wait(id=reminder["id"])
    assert "Reminded ada@example.org" in hub.job.log(id=reminder["id"])["text"]

    run = hub.clockwork.fire(name="Takings")
    assert hub.job.wait(id=run["job"])["result"] == {"orders": 1, "cents": 1250}


def test_a_wrong_order_is_refused_or_fails_without_retries(hub):
    with pytest.raises(Invalid, match="whole number"):
        order(hub, "twelve")
    job = order(hub, 0)
    assert (job["state"], job["attempt"]) == ("failed", 1)
