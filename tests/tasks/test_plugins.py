"""Plugins, found through real entry points."""

import json
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support.waiting import PATIENCE, until
from tockwork_server.errors import Invalid
from tockwork_tasks import installed

EXAMPLE = Path(__file__).parents[2] / "examples" / "plugin"


@pytest.fixture
def site(tmp_path):
    """The example as an installer leaves it, with the entry points of its pyproject.toml."""
    site = tmp_path / "site"
    unwanted = shutil.ignore_patterns("__pycache__")
    shutil.copytree(EXAMPLE / "tockwork_disk", site / "tockwork_disk", ignore=unwanted)
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    info = site / f"tockwork_disk-{project['version']}.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    [(group, entries)] = project["entry-points"].items()
    lines = [f"[{group}]", *(f"{name} = {target}" for name, target in entries.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))
    yield site
    for name in [name for name in sys.modules if name.startswith("tockwork_disk")]:
        del sys.modules[name]


def spoil(site, file, old, new):
    path = site / "tockwork_disk" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_example_adds_tasks_a_table_and_a_job_type(site, serve):
    hub = serve(env={"PYTHONPATH": site}).client
    hub.clockwork.put(name="Disk", rule="0 0 1 1 *", command="disk.check", args={"path": str(site)})
    hub.clockwork.fire(name="Disk")
    [reading] = until(lambda: hub.call("disk.list")["items"])
    assert reading["path"] == str(site)
    assert 0 < reading["free"] < shutil.disk_usage(site).total

    failing = hub.call("disk.check", path=str(site / "nowhere"))["job"]
    assert "FileNotFoundError" in hub.job.wait(id=failing, timeout=PATIENCE)["error"]
    assert hub.call("disk.list")["items"] == [reading]
    assert "disk.list" in json.dumps(hub.rpc.discover())


def test_a_broken_plugin_stops_the_start_and_is_named(site, cli):
    spoil(site, "tables.py", "import sqlalchemy", "import no_such_library")
    assert cli("serve", "--port", 0, env={"PYTHONPATH": site}, status=2).stderr == (
        "Error: The plugin 'disk' (tockwork_disk.namespace:namespace) cannot be used. "
        "ModuleNotFoundError: No module named 'no_such_library'. "
        "Mend or uninstall the package tockwork-disk.\n"
    )


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("namespace.py", "namespace = ", "other = ", "has no attribute 'namespace'"),
        (
            "namespace.py",
            "Namespace(",
            "(lambda *a, **k: k)(",
            "must be a Namespace, and is a dict",
        ),
        ("namespace.py", '"disk",', '"job",', "taken: the namespace 'job'"),
        ("namespace.py", '"disk.measure"', '"shell"', "taken: the name 'shell'"),
        ("namespace.py", '"disk.measure"', '"job.submit"', "taken: the name 'job.submit'"),
        ("tables.py", "disk_readings", "jobs", "taken: the table 'jobs'"),
        ("tables.py", '"migrations"', '"elsewhere"', "no migration"),
        ("handlers.py", '"disk.list"', '"disk.show"', "No such file.*disk.show.json"),
        ("schemas/disk.list.json", '"read"', '"anyone"', "disk.list.role"),
        ("schemas/disk.list.json", '"integer"', '"int"', "'int' is not valid"),
        ("schemas/disk.list.json", '"description": "The most', '"title": "', "with a description"),
    ],
)
def test_each_fault_of_a_plugin_is_explained(site, monkeypatch, file, old, new, cause):
    spoil(site, file, old, new)
    monkeypatch.syspath_prepend(site)
    with pytest.raises(Invalid, match=f"The plugin 'disk' .*{cause}"):
        installed.namespaces()


def test_a_migration_that_raises_stops_the_start_and_changes_nothing(site, cli, serve):
    file, good, bad = "migrations/0001_first_tables.py", "\n    )\n", "\n    )\n    1 / 0\n"
    spoil(site, file, good, bad)
    assert cli("serve", "--port", 0, env={"PYTHONPATH": site}, status=2).stderr == (
        "Error: The tables of 'disk' cannot be migrated, so the database is unchanged. "
        "ZeroDivisionError: division by zero. If they are a plugin's, mend or uninstall it.\n"
    )
    spoil(site, file, bad, good)
    assert serve(env={"PYTHONPATH": site}).client.call("disk.list")["items"] == []
