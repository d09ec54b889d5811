"""The first start after an upgrade names the stored work that it affects, and only the first."""

import json

import pytest
import sqlalchemy as sa

from tests.support.hubs import Clock
from tests.upgrade import snapshot

SETTINGS = """
job_types.say.argv = ["echo", "{words}"]
job_types.opened = { argv = ["echo", "{words}"], role = "operate" }
"""
SAY = {"command": "say", "args": {"words": "hi"}}


def store_more(connection):
    """Rows as 0.1.0 would have written them, made from those of the snapshot."""

    def copy(table, like, **changes):
        [row] = connection.execute(sa.text(f"SELECT * FROM {table} WHERE {like}")).mappings()
        row = {key: value for key, value in row.items() if key != "id"} | changes
        values = {k: json.dumps(v) if isinstance(v, dict) else v for k, v in row.items()}
        names, marks = ", ".join(f'"{key}"' for key in row), ", ".join(f":{key}" for key in row)
        connection.execute(sa.text(f"INSERT INTO {table} ({names}) VALUES ({marks})"), values)

    def schedule(name, command="noop", args=None, **more):
        options = {"args": args or {}, "notify": None}
        copy("schedules", "id = 1", name=name, command=command, options=options, **more)

    def plan(name, task, args, **more):
        document = {"steps": [{"task": task, "args": args}]}
        copy("plans", "name = 'Chores'", name=name, document=document, **more)

    schedule("Quartz", rule="0 15 10 ? * 6L")
    schedule("cron: mysqldump -pSECRET", "shell", {"script": "true"})
    schedule("Greet", **SAY, role="operate")
    schedule("Greet as admin", **SAY)
    schedule("Again", "plan.run", {"name": "Fires"})
    plan("Fires", "clockwork.fire", {"name": "Again"})
    plan("Greets", "job.submit", SAY, role="operate")
    copy("workflow_broadcasts", "id = 1", item="SHADE", role="operate")
    definition = json.dumps({"graph": "a", "tasks": {"a": SAY}})
    made = {"version": "v", "workflow": "hello", "definition": definition, "rendered": None}
    copy("workflow_versions", "workflow = 'forecast'", **made, role="operate")
    about = {"name": "hello", "uuid": "u", "version": "v", "latest": "v", "state": "new"}
    copy("workflow_runs", "name = 'forecast'", **about, due=None, tally={})


async def notices(live):
    items = (await live.call("inbox.list"))["items"]
    return [each for each in items if each["kind"] == "upgrade.affects"]


@pytest.mark.no_tables
async def test_each_affected_thing_is_named_once(start_hub, database, tmp_path, caplog):
    home, clock = tmp_path / "home", Clock()
    clock.step(snapshot.lay_out(snapshot.folder_of("0.1.0", database), home, database) - clock())
    url = database or f"sqlite:///{home}/tockwork.db"
    engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        store_more(connection)
    engine.dispose()
    settings = (home / "tockwork.toml").read_text()
    live = await start_hub(database=database, node="hub", clock=clock, settings=SETTINGS + settings)
    await live.restart()

    [notice] = await notices(live)
    lines = [line.removeprefix("- ") for line in notice["message"].splitlines()[1:]]
    assert sorted(line.split("'")[1] for line in lines) == [
        *("Again", "Fires", "Greet", "Greets", "Quartz", "cron: mysqldump...", "forecast"),
        *("hello", "say"),
    ]
    assert (notice["count"], "SECRET" in notice["message"]) == (1, False)
    assert '"operator variables = SHADE"' in notice["message"]
    assert [caplog.text.count(line) for line in lines] == [1] * len(lines)


async def test_a_new_store_has_nothing_to_report(start_hub):
    live = await start_hub(settings=SETTINGS)
    await live.restart()
    assert await notices(live) == []
