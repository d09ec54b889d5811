"""A job gets the values of its `env_file`, and nobody else does."""

import os
import random
from contextlib import suppress

import pytest

from tests.support.waiting import eventually
from tests.support.workflows import Workflow
from tockwork_server.runners import env_file
from tockwork_server.runners.masking import Mask

SECRET = "hunter2-sesame"
MODULE = """
import os, subprocess, sys
AT_IMPORT = os.environ["PASSWORD"]

def run(code):
    scope = dict(globals())
    exec(code, scope)
    return scope.get("result")
"""
SETTINGS = """
job_types.py = { python = "chores:run", env_file = "db.env" }
job_types.show = { argv = ["printenv", "PASSWORD"], env_file = "db.env", env.PASSWORD = "plain" }
job_types.absent = { argv = ["no-such-program"], env_file = "db.env" }
job_types.far.argv = ["sh", "-c", 'echo "$PASSWORD" ${#PASSWORD}; echo "oh $PASSWORD" >&2']
job_types.far.runner = "slurm"
job_types.far.env_file = "db.env"
job_types.far.cwd = "%s"
job_types.far.directives."--error" = "errors.txt"
"""


async def with_secret(start_hub, tmp_path, **options):
    live = await start_hub(settings=SETTINGS % (tmp_path / "home"), **options)
    (live.home / "chores.py").write_text(MODULE)
    (live.home / "db.env").write_text(f"PASSWORD={SECRET}\nDEBUG=1\n")
    return live


@pytest.fixture
async def live(start_hub, tmp_path):
    return await with_secret(start_hub, tmp_path)


def holders(home):
    found = []
    for path in home.rglob("*"):
        with suppress(OSError):
            found += [path.name] * (SECRET.encode() in path.read_bytes())
    return found


async def shell(live, script):
    args = {"script": script, "env_file": "db.env"}
    return (await live.call("job.submit", command="shell", args=args))["id"]


async def test_a_value_that_is_printed_in_pieces_never_reaches_a_log_or_its_copy(
    start_hub, tmp_path, database, gate
):
    live = await with_secret(start_hub, tmp_path, database=database)
    first, rest = 'printf "${#PASSWORD} $DEBUG ${PASSWORD:0:7}"', 'echo "${PASSWORD:7}" >&2'
    id = await shell(live, f"{first}; {gate.wait}; {rest}; printf hunt; exit 3")
    assert await eventually(lambda: live.log_of(id)) == "14 1 "
    (live.home / "db.env").unlink()
    await live.restart()
    gate.open()
    assert (await live.ended(id))["exit_code"] == 3
    assert holders(live.home) == []
    if database:
        next(live.home.glob("logs/*/*.log")).unlink()
    assert await live.log_of(id) == "14 1 ***\nhunt"


async def test_a_program_finds_all_else_as_it_would_without(start_hub, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("LC_", "LANG"))]:
        monkeypatch.delenv(name)
    live = await with_secret(start_hub, tmp_path)
    script = 'yes | head -1; echo "${PIPESTATUS[0]} ${LC_CTYPE-unset}"; wait; echo >/dev/stderr'
    job = await live.ended(await shell(live, script))
    assert await live.log_of(job["id"]) == "y\n141 unset\n\n"
    assert await live.log_of((await live.run("show"))["id"]) == "***\n"
    job = await live.run("absent")
    assert job["exit_code"] == 127
    assert "'no-such-program' cannot be run" in await live.log_of(job["id"])


async def test_the_last_words_of_a_cancelled_job_are_kept_and_masked(live, gate):
    id = await shell(live, f"trap 'echo bye $PASSWORD; exit' TERM; echo begun; {gate.wait}")
    await live.printed(id, "begun")
    await live.call("job.cancel", id=id)
    await live.ended(id)
    assert (await live.log_of(id)).endswith("bye ***\n")


async def test_a_functions_output_result_error_and_notice_are_masked(live):
    code = (
        "print(AT_IMPORT); os.system('echo $PASSWORD'); result = {'a': [AT_IMPORT, len(AT_IMPORT)]}"
    )
    for _ in range(3):
        job = await live.run("py", {"code": code})
        assert (job["result"], await live.log_of(job["id"])) == ({"a": ["***", 14]}, "***\n***\n")
    code = "raise ValueError('x' * 1980 + AT_IMPORT)"
    job = await live.run("py", {"code": code})
    assert job["error"].endswith("x***")
    assert (await live.log_of(job["id"])).endswith("x***\n")
    assert holders(live.home) == ["db.env"]

    (live.home / "db.env").write_text("PASSWORD=changed")
    assert (await live.run("py", {"code": "result = len(AT_IMPORT)"}))["result"] == 7


@pytest.mark.xdist_group("slurm")
async def test_a_job_in_slurm_reads_the_file_itself(slurm, start_hub, tmp_path):
    live = await with_secret(start_hub, tmp_path)
    job = await live.run("far")
    assert sorted((await live.log_of(job["id"])).splitlines()) == ["*** 14", "oh ***"]
    assert (live.home / "errors.txt").read_text() == "oh ***\n"
    assert holders(live.home) == ["db.env"]


@pytest.mark.parametrize("command", ["show", "py"])
async def test_a_bad_file_fails_the_job_with_the_line_and_none_of_its_text(live, command):
    path = live.home / "db.env"
    for content, words in {
        f"A=1\n\n{SECRET}\n": "Line 3 of its env_file",
        f'A="{SECRET}\n': "must end with it",
        "TOCKWORK_JOB_ID=7": "the Hub's",
        f"A={SECRET}\0": "NUL",
        "A=" + "x" * 120_000: "over 120,000 bytes",
    }.items():
        path.write_text(content)
        error = (await live.run(command))["error"]
        assert words in error
        assert SECRET not in error
    path.write_text("A=1", "utf-16")
    assert "not UTF-8" in (await live.run(command))["error"]
    path.unlink()
    assert f"{path}, cannot be read: No such file" in (await live.run(command))["error"]


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("A=b c", "b c"),
        ("\ufeff# a remark\r\n\r\n  export A = b  \r\n", "b"),
        ("A=b#c$d=\\e", "b#c$d=\\e"),
        ("A=#b", "#b"),
        ("A=b # a remark", "b"),
        ("A= # none", ""),
        ("A=''", ""),
        ("A=' b # \"c\" ' # a remark", ' b # "c" '),
        ('A="b \\"c\\" \\$d \\\\ \\e"', 'b "c" $d \\ \\e'),
        ('A="b\r\nc"', "b\nc"),
        ("A=it's", "it's"),
        ("A=old\nA=new", "new"),
    ],
)
def test_spellings(tmp_path, line, value):
    (path := tmp_path / "env").write_bytes(line.encode())
    assert env_file.read(str(path)) == {"A": value}


def test_a_stream_is_masked_alike_wherever_it_is_cut():
    dice = random.Random(1)
    for _ in range(2000):
        mask = Mask("".join(dice.choices("ab", k=dice.randint(4, 7))) for _ in range(3))
        chunks = ["".join(dice.choices("ab", k=dice.randint(1, 6))) for _ in range(8)]
        streamed = b"".join(mask.stream(chunk.encode() for chunk in chunks))
        assert streamed.decode() == mask.text("".join(chunks))


def test_escaped_spellings_and_single_lines_are_masked():
    mask = Mask(["p@ss 'w\"ö", "first line\nsecond line"])
    said = r"""p%40ss%20%27w%22%C3%B6 p@ss 'w\"\u00f6 p@ss '\''w"ö p@ss \'w"ö second line"""
    assert mask.text(said) == "*** *** *** *** ***"
    said = r"""a/b%26%22%C3%B6 a/b&\"ö a/b&amp;&quot;ö"""
    assert Mask(['a/b&"ö']).text(said) == "*** *** ***"


async def test_a_task_of_a_workflow_has_it_too(live):
    task = {"command": "shell", "args": {"script": "echo $PASSWORD", "env_file": "db.env"}}
    flow = Workflow(live)
    await flow.put(definition={"graph": "a", "tasks": {"a": task}})
    await flow.play()
    assert (await flow.outcome(), await flow.printed("1/a")) == ("completed", "***")
