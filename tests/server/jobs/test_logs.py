"""A job's log: any bytes, within the cap."""

import sys

from tests.support.waiting import eventually
from tockwork_server.jobs import logs


async def test_following_a_log_in_small_steps_splits_no_character(live):
    text = "aé€😀" * 20
    job = await live.run("shell", {"script": rf"printf '{text}\0\377\342\202'"})
    seen, part = "", {"end": 0, "size": 1}
    while part["end"] < part["size"]:
        part = await live.call("job.log", id=job["id"], offset=part["end"], max_bytes=17)
        seen += part["text"]
    assert seen == text + "\ufffd" * 3


async def test_half_a_character_waits_for_its_other_half(live, gate):
    id = await live.shell(rf"printf 'a\303'; {gate.wait}; printf '\251'")
    await live.printed(id, "a")
    first = await live.call("job.log", id=id)
    gate.open()
    await live.ended(id)
    rest = await live.call("job.log", id=id, offset=first["end"])
    assert (first["text"], rest["text"]) == ("a", "é")


async def test_tail_gives_the_last_lines(live):
    id = (await live.run("shell", {"script": "seq 3"}))["id"]
    for tail, text in [(0, ""), (1, "3\n"), (3, "1\n2\n3\n"), (9, "1\n2\n3\n")]:
        assert (await live.call("job.log", id=id, tail=tail))["text"] == text
    assert (await live.call("job.log", id=id, offset=10**9))["text"] == ""


async def test_a_job_that_has_not_begun_has_an_empty_log(live):
    assert await live.log_of((await live.call("job.submit", command="absent"))["id"]) == ""


async def test_a_flood_keeps_its_start_and_its_end_within_64_mib(live, gate):
    flood = 80 * 2**20
    id = await live.shell(f"echo first; head -c {flood} /dev/zero; echo; echo last; {gate.wait}")
    path, size = logs.path_of(live.hub.home, id, 1), flood + len("first\n\nlast\n")

    async def views():
        start = await live.call("job.log", id=id, max_bytes=16)
        gap = await live.call("job.log", id=id, offset=logs.HEAD)
        end = await live.call("job.log", id=id, tail=1)
        return start["text"][:6], gap["text"], end["text"], end["end"]

    left_out = f"\n[tockwork: {size - logs.HEAD - logs.TAIL} bytes of this log are left out]\n"
    await eventually(lambda: path.exists() and path.stat().st_size == size)
    if sys.platform == "linux":
        await eventually(lambda: path.stat().st_blocks * 512 < 65 * 2**20)
    assert await views() == ("first\n", left_out, "last\n", size)
    gate.open()
    await live.ended(id)
    assert await views() == ("first\n", left_out, "last\n", size)
    assert path.stat().st_size == 64 * 2**20
    path.unlink()


def test_on_macos_the_middle_is_freed_with_its_own_call(tmp_path, monkeypatch):
    path, calls = tmp_path / "log", []
    with path.open("wb") as log:
        log.truncate(logs.HEAD + 2**20 + logs.TAIL + 7)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr("fcntl.fcntl", lambda _, *call: calls.append(call))
        logs.punch(path)
    offset, length = (number.to_bytes(8, sys.byteorder) for number in (logs.HEAD, 2**20))
    assert calls == [(99, bytes(8) + offset + length)]
