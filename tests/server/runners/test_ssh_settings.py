"""The user's ssh agent and jump hosts hold, though the Hub strips its own credentials."""

import pytest

from tests.support.advice import follow, why_of_job
from tests.support.waiting import eventually

pytestmark = pytest.mark.xdist_group("far")

TYPES = "\n".join(
    f'job_types.{host} = {{ host = "{host}", argv = ["bash", "-c", "{{script}}"] }}'
    for host in ("keyless", "behind-login2", "behind-keyless", "behind-stranger")
)


@pytest.fixture
def socket(far, monkeypatch):
    """Where the Hub is told that the agent is. None listens there yet."""
    monkeypatch.setenv("SSH_AUTH_SOCK", str(far.folder / "agent"))
    return far.folder / "agent"


async def submit(live, host, script="echo ${SSH_CONNECTION: -4}"):
    return (await live.call("job.submit", command=host, args={"script": script}))["id"]


async def trouble_of(live, id):
    return (await why_of_job(live, id, "host_unreachable"))["reason"]


async def test_a_key_that_only_the_agent_has_opens_a_host_and_a_jump_host(
    far, socket, start_hub, database, monkeypatch
):
    monkeypatch.setenv("TOCKWORK_SECRET", "stripped")
    live = await start_hub(settings=TYPES, database=database)
    assert "TOCKWORK_SECRET" not in live.hub.job_environment
    ids = [await submit(live, host) for host in ("keyless", "behind-keyless")]
    assert "Permission denied" in await trouble_of(live, ids[0])
    assert "would have to ask: root@far's password" in await trouble_of(live, ids[1])
    assert far.wrong_passwords == 0
    with far.agent(socket):
        assert [(await live.ended(id))["state"] for id in ids] == ["succeeded"] * 2
    assert [await live.log_of(id) for id in ids] == ["2202\n", "2201\n"]


async def test_a_job_behind_a_jump_host_outlives_an_outage_of_that(far, far_gate, start_hub):
    live, before = await start_hub(settings=TYPES), far.logins
    script = f"echo ${{SSH_CONNECTION: -4}}; {far_gate.wait}; echo after"
    id = await submit(live, "behind-login2", script)
    await live.printed(id, "2201")
    assert far.logins == before + 2
    far.down("login2")

    async def is_refused():
        return "port 2202: Connection refused" in await trouble_of(live, id)

    await eventually(is_refused)
    advised = await why_of_job(live, id, "host_unreachable")
    assert "2201" in await follow(live, advised, "host_unreachable", "job.log")
    far_gate.open()
    far.up()
    assert (await live.ended(id))["state"] == "succeeded"
    assert await live.log_of(id) == "2201\nafter\n"
    await live.stop()
    await eventually(lambda: not far.sessions())


async def test_a_jump_host_with_an_unknown_key_is_refused_and_nothing_prompts(
    far, start_hub, monkeypatch, tmp_path
):
    (asker := tmp_path / "ask").write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\necho no\n")
    asker.chmod(0o755)
    monkeypatch.setenv("SSH_ASKPASS", str(asker))
    monkeypatch.setenv("SSH_ASKPASS_REQUIRE", "force")
    live = await start_hub(settings=TYPES)
    id = await submit(live, "behind-stranger")
    assert "The authenticity of host 'stranger" in await trouble_of(live, id)
    assert not (tmp_path / "asked").exists()
    advised = await why_of_job(live, id, "host_unreachable")
    await follow(live, advised, "host_unreachable", "job.cancel")
    assert (await live.ended(id))["state"] == "cancelled"
