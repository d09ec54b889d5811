"""How events are stored and read."""

import json
from functools import partial

import pytest
import sqlalchemy as sa

from tockwork_server import events
from tockwork_server.store.store import Store
from tockwork_server.tables import events as table


@pytest.fixture
async def store(database, tmp_path):
    store = Store(database or f"sqlite:///{tmp_path}/db")
    store.database.finish_setup()
    await store.write(lambda tx: table.create(tx.connection, checkfirst=True))
    yield store
    await store.close()


def emit(tx, lists):
    for numbers in lists:
        events.emit_each(tx, "test.counted", [{"n": n} for n in numbers])


async def read(store, after):
    return [json.loads(it.json) for it in await store.read(partial(events.read_after, id=after))]


async def test_each_event_of_a_list_has_an_id_to_resume_from(store, monkeypatch):
    monkeypatch.setattr(events, "BATCH", 4)
    for lists in ([range(1, 8), [8], [], [9, 10]], [[11]], [[12], range(13, 15)]):
        await store.write(partial(emit, lists=lists))
    for after in range(15):
        found = [(event["id"], event["data"]["n"]) for event in await read(store, after)]
        assert found == [(n, n) for n in range(after + 1, 15)][:4]


async def test_a_list_that_is_the_oldest_kept_is_read_from_its_first_event(store):
    await store.write(partial(emit, lists=[[1, 2], [3, 4, 5]]))
    await store.write(lambda tx: tx.run(table.delete().where(table.c.id <= 2)))
    assert [event["id"] for event in await read(store, 2)] == [3, 4, 5]
    [reset] = await read(store, 1)
    assert (reset["id"], reset["kind"]) == (2, "reset")


async def test_a_span_in_another_table_is_a_column_like_any_other(store):
    columns = sa.Column("id", sa.Integer, primary_key=True), sa.Column("span", sa.Integer)
    bridges = sa.Table("bridges", sa.MetaData(), *columns)
    await store.write(lambda tx: bridges.create(tx.connection))
    assert await store.write(lambda tx: tx.insert(bridges, [{"span": 30}, {"span": 0}])) == [1, 2]
    assert await store.read(lambda db: db.all(bridges.select().order_by("id"))) == [(1, 30), (2, 0)]
