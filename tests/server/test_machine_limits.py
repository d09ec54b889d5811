"""What the machine or its environment lacks, or has too much of."""

import resource
import sys

import psutil
import pytest
from psycopg import pq

from tests.support.gates import Gate
from tests.support.waiting import eventually, until
from tockwork_server.errors import Conflict
from tockwork_server.jobs import logs
from tockwork_server.runners.environment import without_credentials


async def test_an_old_sqlite_is_refused_with_a_way_out(start_hub, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    with pytest.raises(Conflict, match=r"needs 3\.35 or later.*conda-forge.*--database"):
        await start_hub()


@pytest.mark.skipif(sys.platform != "linux", reason="prlimit is Linux's")
@pytest.mark.parametrize(("hard", "begun"), [(1000, 80), (100, 25)])
def test_no_job_shows_as_running_for_which_no_file_can_be_opened(serve, tmp_path, hard, begun):
    hub = serve(settings="node.slots = 1")
    psutil.Process(hub.process.popen.pid).rlimit(resource.RLIMIT_NOFILE, (64, hard))
    (hub.home / "draft").write_text("node.slots = 80")
    (hub.home / "draft").replace(hub.home / "tockwork.toml")
    job = {"command": "shell", "args": {"script": f"echo >>{tmp_path}/begun; exec sleep 100"}}
    (tmp_path / "begun").touch()
    hub.client.call("job.submit_many", jobs=[job] * 80)
    try:
        until(lambda: (tmp_path / "begun").stat().st_size == begun)
        assert len(hub.client.call("job.list", state="running", limit=100)["items"]) == begun
        assert (f"has {begun} slots and not 80" in hub.process.output) == (begun < 80)
    finally:
        hub.suspend()
        for child in psutil.Process(hub.process.popen.pid).children(recursive=True):
            child.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="not every file system makes holes")
@pytest.mark.parametrize("command", ["shell", "py"])
async def test_a_child_that_is_left_behind_stays_within_the_cap(start_hub, tmp_path, gate, command):
    live = await start_hub(settings='job_types.py.python = "subprocess:call"')
    first, flood = Gate(tmp_path / "first"), 80 * 2**20
    script = f"({first.wait}; head -c {flood} /dev/zero; {gate.wait}; echo; echo last) &"
    args = {"script": script} if command == "shell" else {"args": ["bash", "-c", script]}
    id = (await live.run(command, args))["id"]
    await live.restart()
    first.open()
    path = logs.path_of(live.hub.home, id, 1)
    await eventually(lambda: path.stat().st_size == flood)
    await eventually(lambda: path.stat().st_blocks * 512 < 65 * 2**20)
    gate.open()
    await eventually(lambda: not list(live.hub.home.open_logs.iterdir()))
    assert path.stat().st_size == logs.CAP
    assert (await live.call("job.log", id=id, tail=1))["text"] == "last\n"
    path.unlink()


def test_only_the_hubs_own_login_is_held_back_from_jobs():
    options = {each.keyword.decode(): each for each in pq.Conninfo.get_defaults()}
    login = ("host", "hostaddr", "port", "dbname", "user", "password", "passfile", "service")
    held = {options[key].envvar.decode() for key in (*login, "sslcert", "sslkey", "options")}
    secret = {o.envvar.decode() for o in options.values() if o.envvar and o.dispchar == b"*"}
    names = {each.envvar.decode() for each in options.values() if each.envvar} | {"PGP_KEY"}
    given = dict.fromkeys(names, "x")
    url = "postgresql://hub@db/hub"
    assert set(without_credentials(given | {"URL": url}, "token", url)) == names - held - secret
    assert without_credentials(given, "token", None) == given
