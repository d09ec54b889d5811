"""The page's routes: its files, one-time codes and sessions."""

from functools import partial

import pytest

import tockwork_web
from tests.support.hubs import OPERATOR
from tockwork_server.http import page, sessions
from tockwork_server.roles import Caller


@pytest.fixture
async def live(start_hub):
    return await start_hub(mounts=[partial(page.mount, tockwork_web.FILES)])


async def new_code(live, **options):
    return (await live.post("/session/code", {}, **options))[1]["result"]["code"]


async def sign_in(live, code=None):
    """The headers of a session, or None if the code is refused."""
    headers = {"Tockwork-Code": code or await new_code(live)}
    async with live.http.post("/session", json={}, headers=headers) as response:
        if response.status == 401:
            return None
        (cookie,) = response.cookies.values()
        key = (await response.json())["result"]["key"]
        return {"Cookie": f"{cookie.key}={cookie.value}", "Tockwork-Session": key}


async def status_of(live, session, path="/task", task="job.list"):
    return (await live.post(path, {"task": task}, headers={"Authorization": None} | session))[0]


async def test_a_code_works_once_and_not_for_long(live):
    code, late = await new_code(live), await new_code(live)
    assert await status_of(live, await sign_in(live, code)) == 200
    assert await sign_in(live, code) is None
    live.clock.step(sessions.CODE_SECONDS)
    assert await sign_in(live, late) is None


async def test_half_a_session_opens_nothing(live):
    """Any server on another port of the host is sent the cookie."""
    session, other = await sign_in(live), await sign_in(live)
    assert await status_of(live, {"Cookie": session["Cookie"]}) == 401
    assert await status_of(live, {"Tockwork-Session": session["Tockwork-Session"]}) == 401
    assert await status_of(live, other | {"Cookie": session["Cookie"]}) == 401
    stored = "".join(path.name + path.read_text() for path in live.home.glob("sessions/*"))
    assert stored
    for secret in (live.token, session["Tockwork-Session"], session["Cookie"].partition("=")[2]):
        assert secret not in stored


async def test_a_session_ends_by_signing_out_by_revocation_and_by_age(live):
    left, aged = await sign_in(live), await sign_in(live)
    revoked = await sign_in(live, await new_code(live, token=await live.token_of(OPERATOR)))
    (await live.http.delete("/session", headers=left)).close()
    await live.call("token.revoke", name=OPERATOR.name)
    assert [await status_of(live, each) for each in (left, revoked, aged)] == [401, 401, 200]
    live.clock.step(sessions.SESSION_SECONDS)
    assert await status_of(live, aged) == 401


async def test_a_session_gains_no_rights_and_cannot_prolong_itself(live):
    session = await sign_in(live, await new_code(live, headers={"Tockwork-Role": "read"}))
    assert await status_of(live, session | {"Tockwork-Role": "admin"}, task="token.list") == 403
    assert await status_of(live, session, "/session/code") == 403
    of_a_job = await live.token_of(Caller("job", "admin", "flow"))
    assert (await live.post("/session/code", {}, token=of_a_job))[0] == 403


async def test_one_tokens_many_sessions_end_only_its_own(live, monkeypatch):
    monkeypatch.setattr(sessions, "MOST_FOR_A_TOKEN", 2)
    made, token = [await sign_in(live)], await live.token_of(OPERATOR)
    made += [await sign_in(live, await new_code(live, token=token)) for _ in range(3)]
    assert [await status_of(live, each) for each in made] == [200, 401, 200, 200]


async def test_only_the_pages_own_files_are_public(live):
    async with live.http.get("/") as response:
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    for path, status in {
        "/page/main.js": 200,
        "/page/..%2F__init__.py": 404,
        "/session": 401,
    }.items():
        async with live.http.get(path) as response:
            assert response.status == status, path
