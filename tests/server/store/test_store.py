"""The store's promises, on both databases."""

import asyncio
import contextlib
import threading
from functools import partial

import psycopg
import pytest
import sqlalchemy as sa

from tests.support.races import lock_waiters
from tests.support.waiting import PATIENCE, eventually
from tockwork_server.errors import Invalid, Unavailable
from tockwork_server.store.bulk import MANY
from tockwork_server.store.columns import Id, Json, Name
from tockwork_server.store.paging import page, page_of
from tockwork_server.store.postgres import WRITE_LOCK
from tockwork_server.store.store import Store

pets = sa.Table(
    "pets",
    sa.MetaData(),
    sa.Column("id", Id, primary_key=True),
    sa.Column("name", Name, unique=True),
    sa.Column("notes", Json),
)


@pytest.fixture
async def store(database, tmp_path):
    store = Store(database or f"sqlite:///{tmp_path}/db")
    store.database.finish_setup()
    await store.write(lambda tx: pets.create(tx.connection))
    yield store
    await store.close()


def add(name):
    return lambda tx: tx.run(pets.insert(), {"name": name})


async def names(store):
    return await store.read(lambda db: db.scalars(sa.select(pets.c.name).order_by(pets.c.name)))


async def as_one_group(store, *operations):
    """Queue the operations while the writer is busy, and give each one's result or error."""
    busy, release = threading.Event(), threading.Event()
    first = asyncio.create_task(store.write(lambda tx: (busy.set(), release.wait(PATIENCE))))
    await asyncio.to_thread(busy.wait, PATIENCE)
    answers = [asyncio.create_task(store.write(operation)) for operation in operations]
    await asyncio.sleep(0)
    release.set()
    await first
    return await asyncio.gather(*answers, return_exceptions=True)


async def test_what_queues_up_shares_one_transaction_and_one_deferred_operation(store):
    deferred = []

    def operation(tx):
        tx.defer(deferred.append)
        return tx

    transactions = await as_one_group(store, *[operation] * 50)
    assert list(set(transactions)) == deferred
    assert len(deferred) == 1


def refuses_at_once(tx):
    raise Invalid("no")


def refuses_after_writing(tx):
    add("spoilt")(tx)
    raise Invalid("no")


def stops_iterating(tx):
    return next(iter([]))


def appends_what_is_not_json(tx):
    add("spoilt")(tx)
    tx.append(pets, {"name": "odd", "notes": {1, 2}})


@pytest.mark.parametrize(
    "fault",
    [refuses_at_once, refuses_after_writing, add("a"), stops_iterating, appends_what_is_not_json],
)
async def test_a_failing_operation_leaves_nothing_and_spares_its_neighbours(store, fault):
    effects = []

    def with_effect(label, operation):
        return lambda tx: (tx.after_commit(lambda: effects.append(label)), operation(tx))

    answers = await as_one_group(
        store,
        with_effect("before", add("a")),
        with_effect("fault", fault),
        with_effect("after", lambda tx: tx.append(pets, {"name": "b", "notes": None})),
    )
    assert [isinstance(answer, Exception) for answer in answers] == [False, True, False]
    assert (await names(store), effects) == (["a", "b"], ["before", "after"])


async def test_a_database_error_that_is_swallowed_loses_no_acknowledged_write(store):
    def swallow(tx):
        with contextlib.suppress(sa.exc.IntegrityError):
            add("a")(tx)

    first, _ = await as_one_group(store, add("a"), swallow)
    assert (first, await names(store)) == (1, ["a"])


async def test_nothing_goes_on_in_a_transaction_that_ended_under_a_failing_operation(store):
    def ends_it_and_refuses(tx):
        add("spoilt")(tx)
        tx.connection.exec_driver_sql("ROLLBACK")  # as SQLite does by itself on a full disk
        raise Invalid("no")

    answers = await as_one_group(store, add("a"), ends_it_and_refuses, add("b"))
    assert all(isinstance(answer, Exception) for answer in answers)
    assert await names(store) == []


@pytest.mark.parametrize(
    "database", [pytest.param("postgresql", marks=pytest.mark.system)], indirect=True
)
async def test_a_connection_that_is_lost_under_a_refusal_is_an_outage_for_all(store, database):
    def is_cut_off_and_refuses(tx):
        add("spoilt")(tx)
        if tx.is_careful:
            with psycopg.connect(database) as other:
                pid = tx.scalar(sa.select(sa.func.pg_backend_pid()))
                other.execute("SELECT pg_terminate_backend(%s, 10000)", [pid])
        raise Invalid("no")

    answers = await as_one_group(store, is_cut_off_and_refuses, add("a"))
    assert list(map(type, answers)) == [Unavailable, Unavailable]
    assert (await store.write(add("b")), await names(store)) == (1, ["b"])


async def test_a_savepoint_undoes_its_own_rows_and_effects_alone(store):
    effects = []

    def operation(tx):
        with tx.savepoint():
            add("outer")(tx)
            with contextlib.suppress(sa.exc.IntegrityError), tx.savepoint():
                add("inner")(tx)
                tx.append(pets, {"name": "appended"})
                tx.after_commit(lambda: effects.append("inner"))
                add("outer")(tx)
            add("later")(tx)

    await store.write(operation)
    assert (await names(store), effects) == (["later", "outer"], [])


async def test_a_dry_run_gives_the_result_and_leaves_nothing(store):
    def operation(tx):
        add("ghost")(tx)
        tx.defer(add("deferred"))
        return tx.scalar(sa.select(pets.c.name))

    assert await store.write(lambda tx: tx.dry_run(operation)) == "ghost"
    assert await names(store) == []


async def test_a_read_sees_one_moment_and_cannot_write(store):
    loop = asyncio.get_running_loop()

    def count_twice(db):
        before = db.all(sa.select(pets))
        asyncio.run_coroutine_threadsafe(store.write(add("new")), loop).result(PATIENCE)
        return before, db.all(sa.select(pets))

    assert await store.read(count_twice) == ([], [])
    with pytest.raises((Unavailable, sa.exc.DBAPIError)):
        await store.read(lambda db: db.scalar(pets.delete().returning(pets.c.id)))
    assert await names(store) == ["new"]


@pytest.mark.parametrize("database", [None])
async def test_sqlite_is_told_to_flush_the_drive_on_macos(store):
    assert await store.write(lambda tx: tx.scalar(sa.text("PRAGMA fullfsync").columns())) == 1


async def test_json_comes_back_as_it_went_in(store):
    values = [1.0, 2**70, -0.5, True, "12", "\0 \ud800", {"b": 1, "a": [None]}]
    await store.write(lambda tx: tx.run(pets.insert(), [{"notes": each} for each in values]))
    stored = await store.read(lambda db: db.scalars(sa.select(pets.c.notes).order_by(pets.c.id)))
    assert repr(stored) == repr(values)


async def test_a_signal_before_the_wait_is_not_missed(store):
    with store.signals.watch("pets") as watch:
        await store.write(lambda tx: tx.signal("pets"))
        async with asyncio.timeout(PATIENCE):
            await watch.wait(3600)


async def test_signals_reach_another_node_however_many_they_are(postgres):
    url = postgres.new_database()
    here, there = Store(url), Store(url)
    topics = [f"job:{n}" for n in range(3000)]
    with there.signals.watch(topics[0]) as first, there.signals.watch(topics[-1]) as last:
        hearing = asyncio.create_task(there.hear_other_nodes())
        async with asyncio.timeout(PATIENCE):
            await asyncio.gather(first.wait(3600), last.wait(3600))  # it has begun to listen
            await here.write(lambda tx: [tx.signal(topic) for topic in topics])
            await asyncio.gather(first.wait(3600), last.wait(3600))
    hearing.cancel()
    await asyncio.gather(hearing, here.close(), there.close(), return_exceptions=True)


@pytest.mark.parametrize("descending", [False, True])
async def test_pages_hold_each_item_once_in_the_order_of_code_points(store, descending):
    stored = ["B", "Z", "a", "a b", "ab", "é"]
    await store.write(lambda tx: tx.run(pets.insert(), [{"name": name} for name in stored]))

    def look(db):
        return page(
            db, sa.select(pets), pets.c.name, args, lambda row: row.name, descending=descending
        )

    args = {"limit": 3}
    first = await store.read(look)
    args["cursor"] = first["next"]
    second = await store.read(look)
    assert first["items"] + second["items"] == sorted(stored, reverse=descending)
    assert second["next"] is None


def test_items_at_hand_are_paged_by_name():
    a, b, c = ({"name": name} for name in "abc")
    assert page_of([c, a, b], {"limit": 2}) == {"items": [a, b], "next": "b"}
    assert page_of([c, a, b], {"limit": 2, "cursor": "b"}) == {"items": [c], "next": None}


async def test_closing_commits_what_is_queued_and_refuses_the_rest(tmp_path):
    store = Store(f"sqlite:///{tmp_path}/db")
    queued = asyncio.create_task(store.write(lambda tx: "done"))
    await asyncio.sleep(0)
    await store.close()
    assert await queued == "done"
    with pytest.raises(Unavailable, match="stopping"):
        await store.insist(lambda tx: None)


async def test_postgresql_compiles_no_query(start_hub, postgres):
    store = (await start_hub(database=postgres.new_database())).hub.store
    for use in (store.read, store.write):
        assert await use(lambda db: db.scalar(sa.select(sa.func.current_setting("jit")))) == "off"


ODD_NOTES = [None, {"a": [1.0, 10**30]}, "50% \0 \ud800", True, 0, []]


async def test_rows_inserted_in_bulk_keep_their_order_and_their_values(store):
    rows = [{"name": f"'{n}%\"é\\", "notes": notes} for n, notes in enumerate(ODD_NOTES * 12)]
    await store.write(add("first"))
    ids = await store.write(lambda tx: tx.insert(pets, rows))
    stored = await store.read(lambda db: db.all(sa.select(pets).order_by(pets.c.id)))
    expected = [(id, *row.values()) for id, row in zip(ids, rows, strict=True)]
    assert repr(stored[1:]) == repr(expected)


async def test_items_that_share_a_commit_are_written_together_and_a_bad_one_fails_alone(store):
    calls = []

    def add_all(tx, names):
        calls.append(names)
        return tx.insert(pets, [{"name": name} for name in names])

    async def together(names):
        busy = threading.Event()
        begun = threading.Event()
        blocker = asyncio.create_task(store.write(lambda tx: (begun.set(), busy.wait(PATIENCE))))
        await asyncio.to_thread(begun.wait, PATIENCE)
        answers = [asyncio.create_task(store.write_item(add_all, name)) for name in names]
        await asyncio.sleep(0)
        busy.set()
        await blocker
        return await asyncio.gather(*answers, return_exceptions=True)

    assert (await together("abc"), calls) == ([1, 2, 3], [["a", "b", "c"]])
    d, again, e = await together("dae")
    stored = dict(await store.read(lambda db: db.all(sa.select(pets.c.name, pets.c.id))))
    assert isinstance(again, sa.exc.IntegrityError)
    assert stored == {"a": 1, "b": 2, "c": 3, "d": d, "e": e}


@pytest.mark.parametrize("concurrent", [True, False])
async def test_a_write_joins_a_transaction_that_is_beginning_and_gets_its_lock(
    postgres, concurrent
):
    store = Store(url := postgres.new_database())
    with psycopg.connect(url) as blocker:
        blocker.execute(f"SELECT pg_advisory_xact_lock({WRITE_LOCK})")
        first = asyncio.create_task(store.write(lambda tx: tx, concurrent=True))
        await eventually(lambda: lock_waiters(url))
        second = asyncio.create_task(store.write(lambda tx: tx, concurrent=concurrent))
        await asyncio.sleep(0)
    tx, same = await asyncio.gather(first, second)
    await store.close()
    assert (same is tx, tx.is_exclusive) == (True, not concurrent)


async def test_a_deadlock_between_two_nodes_is_undone_and_both_writes_are_made(postgres):
    url = postgres.new_database()
    stores, both_hold_one = [Store(url), Store(url)], threading.Barrier(2)
    await stores[0].write(lambda tx: (pets.create(tx.connection), add("a")(tx), add("b")(tx)))

    def rename(first, second, tx):
        tx.run(pets.update().where(pets.c.name == first).values(notes=first))
        if not tx.is_exclusive:
            both_hold_one.wait(PATIENCE)
        return tx.run(pets.update().where(pets.c.name == second).values(notes=first))

    writes = (
        store.write(partial(rename, *order), concurrent=True)
        for store, order in zip(stores, ("ab", "ba"), strict=True)
    )
    assert await asyncio.gather(*writes) == [1, 1]
    assert len(set(await stores[0].read(lambda db: db.scalars(sa.select(pets.c.notes))))) == 1
    await asyncio.gather(*(store.close() for store in stores))


async def test_rows_changed_in_bulk_are_those_that_still_match(store):
    rows = [{"name": str(n), "notes": "old"} for n in range(len(ODD_NOTES) + 1)]
    ids = await store.write(lambda tx: tx.insert(pets, rows))
    changes = [
        {"old_id": id, "notes": notes, "old_name": row["name"]}
        for id, row, notes in zip(ids, rows, [*ODD_NOTES, "new"], strict=True)
    ]
    changes[-1]["old_name"] = "another"
    assert await store.write(lambda tx: tx.update(pets, changes)) == [(id,) for id in ids[:-1]]
    stored = await store.read(lambda db: db.scalars(sa.select(pets.c.notes).order_by(pets.c.id)))
    assert repr(stored) == repr([*ODD_NOTES, "old"])


@pytest.mark.parametrize("count", [2, 3 * MANY])
async def test_an_upsert_adds_the_new_rows_and_replaces_the_others_whole(store, count):
    old = [(id, f"old{id}", "old") for id in range(count + 1)]
    new = [(id, None, [id % 2]) for id in range(1, 2 * count)]
    await store.write(lambda tx: (tx.upsert(pets, old), tx.upsert(pets, new), tx.upsert(pets, [])))
    stored = await store.read(lambda db: db.all(sa.select(pets).order_by(pets.c.id)))
    assert stored == [old[0], *new]


@pytest.mark.parametrize("notes", [[each] for each in ODD_NOTES] + [[1, True, 1.0]], ids=ascii)
async def test_many_rows_keep_a_value_that_they_share_or_that_only_looks_alike(store, notes):
    notes = notes * MANY
    named = [{"name": f"{kind}{n}", "notes": it} for kind in "ab" for n, it in enumerate(notes)]
    added, appended = named[: len(notes)], named[len(notes) :]
    await store.write(lambda tx: tx.insert(pets, added))
    await store.write(lambda tx: tx.append(pets, *appended))
    ids = await store.write(lambda tx: tx.insert(pets, [{"notes": "old"}] * len(notes)))
    changes = [{"old_id": id, "notes": it} for id, it in zip(ids, notes, strict=True)]
    changed = await store.write(lambda tx: tx.update(pets, changes, whole=True))
    assert ascii(sorted(map(tuple, changed))) == ascii(
        list(zip(ids, [None] * len(ids), notes, strict=True))
    )
    stored = await store.read(lambda db: db.scalars(sa.select(pets.c.notes).order_by(pets.c.id)))
    assert repr(stored) == repr(notes * 3)
