"""What the author of a function expects: one event loop, clean-up, logging, and a client of the Hub."""

import asyncio
import sys

import pytest

from tests.support.cases import on_one_hub
from tests.support.hubs import OPERATOR
from tests.support.processes import TOCKWORK
from tockwork import Client, Forbidden
from tockwork_cli.hosting import MOUNTS

MODULE = """
import asyncio, logging, multiprocessing, os, time

session = hub = None
log = logging.getLogger(__name__)

async def fetch(url):
    import aiohttp
    global session
    session = session or aiohttp.ClientSession()
    await asyncio.to_thread(time.sleep, 0)
    async with session.get(url) as response:
        return response.status, os.getpid()

async def forget():
    async def chatter():
        try:
            await asyncio.sleep(300)
        finally:
            print("cancelled")
    forget.task = asyncio.create_task(chatter())
    await asyncio.sleep(0)
    return os.getpid()

def block():
    try:
        print("ready")
        time.sleep(300)
    except Exception:
        print("swallowed")
    finally:
        time.sleep(0.05)
        print("tidied")
        return "too late"

async def wait(how):
    async def hog():
        time.sleep(300)
    try:
        print("ready")
        if how == "waits":
            await asyncio.sleep(300)
        await (hog() if how == "blocks" else asyncio.gather(hog()))
    finally:
        await asyncio.sleep(0.05)
        print("tidied")

def fork():
    child = multiprocessing.get_context("fork").Process(target=time.sleep, args=[300])
    child.start()
    time.sleep(0.1)
    child.terminate()
    child.join()
    return child.exitcode

def note(own=False):
    if own:
        logging.basicConfig(level=logging.DEBUG, format="own %(message)s")
    log.debug("detail")
    log.info("news")

class Declined(Exception):
    tockwork_retry = False

def fail(how):
    from tockwork import NoRetry
    raise {"plain": KeyError, "ours": NoRetry, "own": Declined}[how]("no")

def call(task, args):
    from tockwork import Client
    global hub
    hub = hub or Client()
    return hub.call(task, **args)

def token():
    from tockwork import Client
    return Client().location.find().token
"""
APPROVE = "import tockwork; tockwork.Client(home='{}').plan.approve(id={})"
NAMES = ("fetch", "forget", "block", "wait", "fork", "note", "fail", "call", "token")
SETTINGS = "\n".join(
    f'job_types.{name} = {{ python = "app:{name}", description = "", args = {{}} }}'
    for name in NAMES
)


@pytest.fixture
async def live(start_hub):
    live = await start_hub(settings=SETTINGS, mounts=MOUNTS)
    (live.home / "app.py").write_text(MODULE)
    return live


async def test_a_session_at_module_level_serves_job_after_job(live):
    args = {"url": f"{live.url}/metrics"}
    first, second = [(await live.run("fetch", args))["result"] for _ in range(2)]
    assert (first[0], second) == (401, first)


async def test_a_task_that_is_left_behind_is_cancelled_with_its_job(live):
    first, second = [await live.run("forget") for _ in range(2)]
    assert [await live.log_of(job["id"]) for job in (first, second)] == ["cancelled\n"] * 2
    assert first["result"] != second["result"]


@on_one_hub("how", [None, "waits", "blocks", "child"])
async def test_a_cancelled_function_tidies_up(live, how):
    spec = {"command": "wait", "args": {"how": how}} if how else {"command": "block"}
    id = (await live.call("job.submit", **spec))["id"]
    await live.printed(id, "ready")
    job = await live.call("job.cancel", id=id)
    assert (job["state"], job["result"]) == ("cancelled", None)
    assert await live.log_of(id) == "ready\ntidied\n"


async def test_a_function_past_its_time_limit_tidies_up_and_is_tried_again(live):
    await live.run("block", timeout=0.01)  # perhaps before it has begun
    job = await live.run("block", timeout=1, retries=1, retry_delay=0)
    assert (job["error"][:9], job["attempt"]) == ("Timed out", 2)
    assert await live.log_of(job["id"]) == "ready\ntidied\n"


async def test_a_jobs_own_process_dies_of_term_as_usual(live):
    assert (await live.run("fork"))["result"] == -15


async def test_logging_is_in_the_log_and_the_users_own_set_up_holds(live):
    usual, own = await live.run("note"), await live.run("note", {"own": True})
    assert await live.log_of(usual["id"]) == "INFO:app:news\n"
    assert await live.log_of(own["id"]) == "own detail\nown news\n"


async def test_a_failure_names_its_exception_and_may_forgo_its_retries(live):
    for how, exception, attempts in [
        ("plain", "KeyError", 3),
        ("ours", "tockwork.errors.NoRetry", 1),
        ("own", "app.Declined", 1),
    ]:
        job = await live.run("fail", {"how": how}, retries=2, retry_delay=0)
        found = job["state"], job["result"], job["attempt"]
        assert found == ("failed", {"exception": exception}, attempts)


async def test_a_client_that_is_kept_calls_its_own_hub_as_each_job(live):
    shell = {"task": "job.submit", "args": {"command": "shell", "args": {"script": "true"}}}
    noop = {"task": "job.submit", "args": {"command": "noop"}}
    assert (await live.run("call", shell))["result"]["role"] == "admin"
    assert "needs the admin role" in (await live.run("call", shell, by=OPERATOR))["error"]
    child = (await live.run("call", noop, by=OPERATOR))["result"]
    assert (child["author"], child["role"]) == (OPERATOR.name, "operate")


@pytest.mark.system
async def test_no_job_decides_on_a_proposal_or_makes_a_token(live):
    plan = {"steps": [{"task": "queue.put", "args": {"name": "q", "limit": 1}}]}
    id = (await live.call("plan.propose", plan=plan, reason="For order.", by=OPERATOR))["id"]
    for task, args in [
        ("plan.approve", {"id": id}),
        ("plan.reject", {"id": id}),
        ("token.create", {"name": "mine", "role": "admin"}),
    ]:
        assert "never a job" in (await live.run("call", {"task": task, "args": args}))["error"]
    script = await live.shell(f'{sys.executable} -c "{APPROVE.format(live.home, id)}"')
    await live.printed(script, "never a job")
    owners = {"TOCKWORK_TOKEN": (live.home / "token").read_text()}
    for words, env in (f"approve {id} --yes", owners), ("open --print", {}):
        job = await live.run("shell", {"script": f"{TOCKWORK} {words}", "env": env})
        assert "never a job" in (await live.call("job.log", id=job["id"]))["text"]
    assert (await live.call("plan.review", id=id))["state"] == "pending"


async def test_a_script_can_be_given_a_lower_role_which_it_cannot_raise(live):
    code = "import tockwork; tockwork.Client(role='admin').job.submit(command='noop')"
    args = {"script": f'{sys.executable} -c "{code}"'}
    refused = await live.run("shell", args | {"role": "read"})
    await live.printed(refused["id"], "needs the operate role, and this call has read")
    await live.run("shell", args | {"role": "operate"})
    assert (await live.call("job.list", command="noop"))["items"][0]["role"] == "operate"


async def test_a_jobs_token_ends_with_it_and_fits_no_other_job(live, gate):
    other = await live.shell(gate.wait)
    token = (await live.run("token"))["result"]
    for shown in (token, f"job:{other}:{token.rpartition(':')[2]}", "job:1:"):
        with Client(url=live.url, token=shown) as hub, pytest.raises(Forbidden, match="while it"):
            await asyncio.to_thread(hub.job.list)


async def test_a_job_calls_its_hub_also_after_a_restart(live, gate):
    count = "import tockwork; print(len(tockwork.Client().job.list()['items']))"
    id = await live.shell(f'echo ready; {gate.wait}; {sys.executable} -c "{count}"')
    await live.printed(id, "ready")
    await live.restart()
    gate.open()
    await live.ended(id)
    assert await live.log_of(id) == "ready\n1\n"
