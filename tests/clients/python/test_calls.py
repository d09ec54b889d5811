"""Both clients, against a real Hub."""

import asyncio
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import tockwork
from tockwork import AsyncClient, Client, Forbidden, Invalid, NoHub, NotFound, TooLarge
from tockwork.errors import from_json
from tockwork_server.errors import Refusal


def test_a_task_is_a_method_or_a_name(served):
    job = served.client.job.submit(command="noop", args={"task": "é"})
    assert served.client.call("job.wait", id=job["id"])["args"] == {"task": "é"}


async def test_many_async_waits_do_not_hold_up_the_call_that_ends_them(served):
    async with AsyncClient(home=served.home) as hub:
        id = (await hub.job.submit(command="nobody"))["id"]
        waits = [hub.job.wait(id=id) for _ in range(110)]
        jobs = await asyncio.gather(*waits, hub.call("job.cancel", id=id))
    assert {job["state"] for job in jobs} == {"cancelled"}


def test_threads_share_a_client(served):
    def submit(number):
        return served.client.job.submit(command="nobody", args={"n": number})["args"]["n"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(submit, range(40))) == list(range(40))


async def test_items_runs_through_the_pages(served):
    ids = served.client.job.submit_many(jobs=[{"command": "paged"}] * 5)["ids"][::-1]
    assert [job["id"] for job in served.client.items("job.list", command="paged", limit=2)] == ids
    async with AsyncClient(home=served.home) as hub:
        assert [job["id"] async for job in hub.items("job.list", command="paged", limit=2)] == ids


def test_a_refusal_is_the_exception_of_its_kind(served):
    with pytest.raises(Invalid) as invalid:
        served.client.job.get(id="one")
    assert pickle.loads(pickle.dumps(invalid.value)).field == "id"
    with pytest.raises(NotFound) as unknown:
        served.client.jobs.get(id=1)
    assert "'job.get'" in unknown.value.hint
    assert unknown.value.code == -32601
    with pytest.raises(TooLarge):
        served.client.job.submit(command="noop", args={"text": "x" * 5 * 2**20})
    with pytest.raises(Invalid, match="of the type set"):
        served.client.job.submit(command="noop", args={"ids": {1}})


@pytest.mark.parametrize("refusal", Refusal.__subclasses__())
def test_each_kind_of_the_hubs_has_an_exception(refusal):
    error = from_json({"code": 0, "message": "No.", "data": {"kind": refusal.kind}})
    assert (type(error).kind, type(error).code) == (refusal.kind, refusal.code)
    assert getattr(tockwork, type(error).__name__) is type(error)


async def test_a_role_lowers_the_tokens(served):
    with Client(home=served.home, role="read") as hub, pytest.raises(Forbidden):
        hub.job.submit(command="noop")
    async with AsyncClient(home=served.home, role="read") as hub:
        with pytest.raises(Forbidden):
            await hub.job.submit(command="noop")


async def test_clients_follow_a_hub_through_its_death_and_restart(serve):
    hub = serve()
    async with AsyncClient(home=hub.home) as waiting:
        id = (await waiting.job.submit(command="nobody"))["id"]
        assert hub.client.job.get(id=id)["state"] == "queued"
        hub.kill()
        assert (hub.home / "hub.json").exists()
        with pytest.raises(NoHub, match=r"No Hub runs.*tockwork serve"):
            hub.client.job.get(id=id)
        hub.start()
        assert hub.client.job.cancel(id=id)["state"] == "cancelled"
        assert (await waiting.job.get(id=id))["state"] == "cancelled"


def test_importing_the_client_brings_nothing_heavy():
    code = "import sys, tockwork; print(*{'aiohttp', 'asyncio', 'ssl', 'json'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "json\n"
