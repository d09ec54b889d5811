"""A Python job runs the code that is deployed when it starts, under the interpreter that is declared."""

import os
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tockwork_server.errors import Invalid

RELEASE = """
import subprocess
def run(script=None):
    if script:
        subprocess.run(["bash", "-c", script])
    import late
    return [{0}, late.number]
"""


def link(path, target):
    path.with_name("next").symlink_to(target)
    path.with_name("next").replace(path)


@pytest.fixture
def current(tmp_path):
    for number in (1, 2):
        (folder := tmp_path / f"release{number}").mkdir()
        (folder / "app.py").write_text(RELEASE.format(number))
        (folder / "late.py").write_text(f"number = {number}")
    link(tmp_path / "current", "release1")
    return tmp_path / "current"


@pytest.fixture
def site(tmp_path):
    """The packages of an empty virtualenv."""
    venv.create(tmp_path / "env", symlinks=True)
    return Path(sysconfig.get_path("purelib", "venv", {"base": tmp_path / "env"}))


@pytest.mark.parametrize("key", ["cwd", "env.PYTHONPATH"])
async def test_a_release_and_a_rollback_hold_from_the_next_job_on(start_hub, current, key):
    live = await start_hub(settings=f'[job_types.app]\npython = "app:run"\n{key} = "{current}"')
    for number in (1, 2, 1):
        link(current, f"release{number}")
        job = await live.run("app")
        assert (job["result"], job["attempt"]) == ([number, number], 1)


async def test_a_job_that_outlasts_a_deployment_stays_in_its_release(start_hub, current):
    live = await start_hub(settings=f'job_types.app = {{ python = "app:run", cwd = "{current}" }}')
    during = await live.run("app", {"script": f"ln -sfn release2 {current}"})
    assert [during["result"], (await live.run("app"))["result"]] == [[1, 1], [2, 2]]


async def test_a_link_to_one_module_is_followed_also_if_it_moves_in_mid_job(start_hub, current):
    live = await start_hub(settings='job_types.app.python = "app:run"')
    for name in ("app.py", "late.py"):
        (live.home / name).symlink_to(current / name)
    await live.run("app", {"script": f"ln -sfn {current}/../release2/app.py {live.home}/app.py"})
    assert (await live.run("app"))["result"] == [2, 1]
    link(current, "release2")
    assert (await live.run("app"))["result"] == [2, 2]


async def test_a_new_worker_takes_no_bytecode_of_a_module_that_moved_in_mid_job(start_hub, current):
    live = await start_hub(settings='job_types.app.python = "app:run"')
    for name in ("app.py", "late.py"):
        (live.home / name).symlink_to(current / name)
    await live.run("app", {"script": f"ln -sfn {current}/../release2/app.py {live.home}/app.py"})
    await live.restart()
    assert (await live.run("app"))["result"] == [2, 1]


async def test_a_virtualenv_has_its_own_packages_and_none_of_the_hubs(
    start_hub, site, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", sysconfig.get_path("purelib"))
    (site / "dependency.py").write_text("version = 1")
    (tmp_path / "app.py").write_text(
        "import dependency, sys, importlib.util as util\n"
        "def run(): return sys.prefix, dependency.version, bool(util.find_spec('aiohttp'))"
    )
    entry = f'python = "app:run", cwd = "{tmp_path}", interpreter = "env/bin/python"'
    live = await start_hub(settings=f"job_types.app = {{ {entry} }}")
    assert (await live.run("app"))["result"] == [str(tmp_path / "env"), 1, False]
    (site / "dependency.py").unlink()  # as an installer does
    (site / "dependency.py").write_text("version = 200")
    assert (await live.run("app"))["result"][1] == 200


async def test_the_users_module_goes_before_a_package_of_the_hubs(start_hub):
    live = await start_hub(settings='job_types.days.python = "holidays:mine"')
    (live.home / "holidays.py").write_text("def mine(): return 'mine'")
    assert (await live.run("days"))["result"] == "mine"


async def test_an_interpreter_that_cannot_run_is_named(start_hub, tmp_path):
    live = await start_hub(
        settings=f"""[job_types]
        gone = {{ python = "os:getpid", interpreter = "{tmp_path}/python" }}
        folder = {{ python = "os:getpid", interpreter = "{tmp_path}" }}
        other = {{ python = "os:getpid", interpreter = "false" }}
        own = {{ python = "os:getpid", interpreter = "{sys.executable}" }}"""
    )
    assert f"{tmp_path}/python, cannot be run" in (await live.run("gone"))["error"]
    assert f"{tmp_path}, is a folder" in (await live.run("folder"))["error"]
    assert "false, must be Python 3.10" in (await live.run("other"))["error"]
    assert (await live.run("own"))["result"] != os.getpid()
    with pytest.raises(Invalid, match="needs python"):
        live.hub.job_types.declare({"a": {"argv": ["true"], "interpreter": "python"}})
