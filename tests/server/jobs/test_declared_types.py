"""tockwork.toml, and the job types that it declares."""

import json
import sys

import pytest

from tests.support.hubs import OPERATOR
from tests.support.job_types import declared_types
from tests.support.waiting import eventually
from tockwork_server import settings
from tockwork_server.errors import Forbidden, Invalid

SHOW = """
[job_types.show]
argv = ["printf", "<%s>", "{value}", "--depth={depth}", "{{value}}", "${HOME}", "{}"]
args.properties = { value = {}, depth = { type = "integer", default = 1 } }
"""


async def test_a_value_is_one_argument_whatever_it_holds(start_hub, tmp_path):
    live = await start_hub(settings=SHOW)
    canary = tmp_path / "canary"
    texts = [
        "",
        "a  b",
        "*",
        "~",
        "'\"\\",
        "a\nb",
        "{depth}",
        "\\1",
        "é😀",
        f"$(touch {canary});`id`",
    ]
    for value in [*texts, 1.5, True, None, ["a", "b"]]:
        job = await live.run("show", {"value": value}, by=OPERATOR)
        shown = value if isinstance(value, str) else json.dumps(value)
        assert await live.log_of(job["id"]) == f"<{shown}><--depth=1><{{value}}><${{HOME}}><{{}}>"
    assert not canary.exists()


async def test_arguments_are_checked_when_the_job_is_stored(start_hub):
    live = await start_hub(settings=SHOW)
    for args, field, words in [
        ({}, "args.value", "is missing"),
        ({"value": 1, "dept": 2}, "args.dept", "Did you mean 'depth'"),
        ({"value": 1, "depth": "2"}, "args.depth", "whole number"),
    ]:
        with pytest.raises(Invalid, match=words) as refusal:
            await live.call("job.submit", command="show", args=args)
        assert refusal.value.field == field


@pytest.mark.parametrize(
    ("declared", "cause"), [('role = "admin"', "role"), ('args.required = ["n"]', "arguments")]
)
async def test_role_and_arguments_are_checked_again_at_the_start(live, tmp_path, declared, cause):
    job = await live.call("job.submit", command="late", retries=3, by=OPERATOR)
    assert "No node offers" in job["warnings"][0]
    live.configure(f'[job_types.late]\nargv = ["touch", "{tmp_path}/ran"]\n{declared}')
    job = await live.ended(job["id"])
    assert (job["state"], job["attempt"], (tmp_path / "ran").exists()) == ("failed", 1, False)
    assert (await live.call("job.why", id=job["id"]))["cause"] == cause
    with pytest.raises((Forbidden, Invalid)):
        await live.call("job.retry", id=job["id"], by=OPERATOR)


async def test_a_program_that_cannot_start_fails_its_job_in_words(start_hub):
    live = await start_hub(
        settings="""[job_types]
        absent.argv = ["no-such-program"]
        keyword.argv = ["exit", "0"]
        long.argv = ["true", "{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}"]"""
    )
    assert "'no-such-program' was not found" in (await live.run("absent"))["error"]
    assert (await live.run("keyword"))["exit_code"] == 127
    assert "too long" in (await live.run("long", {"x": "x" * 119_000}))["error"]


async def test_a_script_may_have_a_path_without_bash_on_it(live):
    job = await live.run("shell", {"script": "echo $PATH", "env": {"PATH": "/opt/tools"}})
    assert await live.log_of(job["id"]) == "/opt/tools\n"


async def test_a_process_gets_its_arguments_as_json_with_their_defaults(start_hub):
    program = [sys.executable, "-Sc", "import os; print(os.environ['TOCKWORK_ARGS'])"]
    declared = f"argv = {json.dumps(program)}\nargs.properties.n.default = 1"
    live = await start_hub(settings=f"[job_types.args]\n{declared}")
    assert json.loads(await live.log_of((await live.run("args"))["id"])) == {"n": 1}


@pytest.mark.logs_errors
async def test_a_bad_edit_leaves_the_last_good_settings_and_a_good_one_takes_effect(live):
    async def says():
        return await live.log_of((await live.run("say"))["id"])

    async def notices():
        return (await live.call("inbox.list"))["items"]

    live.configure('job_types.say.argv = ["echo", "one"]')
    assert await says() == "one\n"
    live.configure('job_types.say.argv = ["echo", "two"]\nnode.slot = 2')
    assert await says() == "one\n"
    assert "'node.slot'. Did you mean 'slots'?" in (await eventually(notices))[0]["message"]
    live.configure('job_types.say.argv = ["echo", "three"]')
    assert await says() == "three\n"


async def test_a_hub_does_not_start_on_bad_settings(start_hub):
    with pytest.raises(Invalid, match=r"tockwork\.toml: 'node\.slots' must be at least 0"):
        await start_hub(settings="node.slots = -1")


@pytest.mark.parametrize(
    ("text", "field", "words"),
    [
        ("[node", None, "not valid TOML"),
        ("[nodes]", "nodes", "Did you mean 'node'"),
        ("node.slots = '8'", "node.slots", "whole number"),
        ("node.kill_grace = nan", "node.kill_grace", "finite"),
        ("job_types = 1", "job_types", "an object"),
        ("job_types.a = {}", "job_types.a", "either argv or python"),
        ("job_types.a = {argv = ['x'], python = 'm:f'}", "job_types.a", "not both"),
        ("job_types.a.argv = 'ls -l'", "job_types.a.argv", "a list"),
        ("job_types.a.argv = ['{x}']", "job_types.a.argv", "choose the program"),
        ("job_types.a.python = 'm.f'", "job_types.a.python", "module:function"),
        ("job_types.shell.argv = ['x']", "job_types.shell", "built-in"),
        ("[job_types.a.b.c]\nargv = ['x']", "job_types.a", r'write \[job_types."a.b.c"\]'),
        (SHOW.replace("{depth}", "{dept}"), "job_types.show.argv", "Did you mean 'depth'"),
        (SHOW + "args.type = 'dict'", "job_types.show.args.type", "not valid JSON Schema"),
        (SHOW + "args.requird = []", "job_types.show.args.requird", "Did you mean 'required'"),
        (SHOW + "args.colour.type = 'string'", "job_types.show.args.colour", "under `properties`"),
        (SHOW + "args.'$ref' = '#/nowhere'", "job_types.show.args", "not in it"),
        (SHOW + "args.'$ref' = 'other.json'", "job_types.show.args", "not in it"),
    ],
)
def test_a_fault_in_the_settings_names_its_key(text, field, words):
    with pytest.raises(Invalid, match=words) as refusal:
        declared_types(settings.parse(text)["job_types"])
    assert refusal.value.field == field


def test_a_misplaced_password_is_not_repeated():
    with pytest.raises(Invalid) as refusal:
        settings.parse('job_types.a.env = "PASSWORD=hunter2"')
    assert refusal.value.message == "'job_types.a.env' must be an object."


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "tockwork.toml"
    path.write_text(SHOW, encoding="utf-8-sig", newline="\r\n")
    assert settings.LiveSettings(path).read_if_changed() == settings.parse(SHOW)
    path.write_text(SHOW, encoding="utf-16")
    with pytest.raises(Invalid, match="Save it as UTF-8"):
        settings.LiveSettings(path).read_if_changed()


@pytest.mark.parametrize(
    ("entry", "role"),
    [
        ({"argv": ["sh", "-c", "echo {x}"]}, "admin"),
        ({"argv": ["nice", "/bin/bash", "-euo", "pipefail", "-c", "--", "ls {x}"]}, "admin"),
        ({"argv": ["python3.12", "-u", "-c", "print('{x}')"]}, "admin"),
        ({"argv": ["sh", "-c", "echo {x}"], "role": "operate"}, "operate"),
        ({"argv": ["sh", "-c", 'echo "$1" ${x}', "sh", "{x}"]}, "operate"),
        ({"argv": ["python3", "tool.py", "--name", "{x}"]}, "operate"),
        ({"argv": ["python3", "tool.py", "-c", "{x}"]}, "operate"),
        ({"argv": ["grep", "-c", "{x}"]}, "operate"),
        (
            {"argv": ["sh", "-c", "sleep {x}"], "args": {"properties": {"x": {"type": "number"}}}},
            "operate",
        ),
    ],
)
def test_free_text_in_a_script_needs_an_admin_by_default(entry, role):
    assert declared_types({"a": entry})["a"].role == role


@pytest.mark.parametrize(
    ("code", "data"),
    [
        ("Rscript --vanilla -e 1 -e f({x})", "Rscript fit.R -e {x}"),
        ("php -d a=b -r {x}", "php run.php {x}"),
        ("lua5.4 -e{x}", "lua run.lua {x}"),
        ("julia -t 4 --eval={x}", "julia -e f(ARGS) {x}"),
        ("perl -ne {x}", "perl -ne print {x}"),
        ("python -W ignore -c {x}", "python -m tool -c {x}"),
        ("awk -F , /{x}/ log", "awk -v a={x} $1==a {x}"),
        ("sed -i s/a/{x}/ log", "sed -n -e 1p {x}"),
        ("ssh -p 22 far ls {x}", "ssh -- {x} uptime"),
        ("psql db -Atc {x}", "psql -v a={x} -f q.sql"),
        ("sqlite3 -csv db {x}", "sqlite3 {x} vacuum"),
        ("mysql db --execute={x}", "mysql -e commit {x}"),
        ("sudo -u me env A=1 timeout 5 bash -O extglob -c {x}", "sudo -u me env A={x} ls {x}"),
        ("timeout -k 1 5m {x}", "timeout 5m ls {x}"),
        ("nice -n 5 {x}", "nice -n {x} ls"),
    ],
)
def test_code_is_told_from_data_for_each_known_program(code, data):
    types = declared_types({"a": {"argv": code.split()}, "b": {"argv": data.split()}})
    assert (types["a"].role, types["b"].role) == ("admin", "operate")


def test_a_default_that_its_schema_refuses_is_named():
    args = {"properties": {"depth": {"type": "integer", "default": "1"}}}
    with pytest.raises(Invalid, match="'depth' must be a whole number"):
        declared_types({"a": {"argv": ["ls"], "args": args}})
