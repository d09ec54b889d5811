"""Asking nodes, through the database, which markers they see and what their readings are."""

import asyncio
import os
import uuid
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import sqlalchemy as sa

from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.workflow.hosts.ranking import RankingInputs, ranking_of
from tockwork_tasks.workflow.tables import questions

PATIENCE = 5.0  # seconds, for an answer

_ASKED, _ANSWERED = "workflow.asked", "workflow.answered"


class ProbeAnswer(NamedTuple):
    sees: list[str]
    readings: RankingInputs


async def ask(
    hub: Parts, names: Sequence[str], markers: list[str], ranking: str
) -> dict[str, ProbeAnswer]:
    """The answers that came in time, by node."""
    question = {"markers": markers, "ranking": ranking}
    answers = {}
    if others := [name for name in names if name != hub.node.name]:
        answers = await _ask_others(hub, others, question)
    if hub.node.name in names and (own := await _answer(hub, question)):
        answers[hub.node.name] = own
    return {name: ProbeAnswer(*answer) for name, answer in answers.items() if answer}


async def _ask_others(hub: Parts, names: list[str], question: dict[str, Any]) -> dict[str, Any]:
    id = uuid.uuid4().hex
    own = questions.c.id == id

    def put(tx: Tx) -> None:
        tx.run(questions.delete().where(questions.c.asked < tx.now - 60))  # their askers died
        insert = questions.insert().values(id=id, asked=tx.now, question=question)
        tx.run(insert, [{"node": name} for name in names])
        tx.signal(_ASKED, here=False)

    def look(db: Reader) -> dict[str, Any]:
        return {row.node: row.answer for row in db.all(sa.select(questions).where(own))}

    await hub.store.write(put)
    answers = await hub.store.wait(_ANSWERED, look, lambda got: None not in got.values(), PATIENCE)
    await hub.store.write(lambda tx: tx.run(questions.delete().where(own)))
    return answers


async def _answer(hub: Parts, question: dict[str, Any]) -> list[Any]:
    """Empty if a file system hangs."""

    def look() -> list[Any]:
        readings = ranking_of(question["ranking"]).take_readings(hub.node.readings["cpu_percent"])
        return [list(filter(os.path.exists, question["markers"])), readings]

    try:
        async with asyncio.timeout(PATIENCE):
            return await asyncio.to_thread(look)
    except TimeoutError:
        return []


class ProbeResponder:
    def __init__(self, hub: Parts) -> None:
        self._hub = hub

    async def run(self) -> None:
        hub = self._hub
        to_me = sa.select(questions).where(questions.c.node == hub.node.name)
        with hub.store.signals.watch(_ASKED) as watch:
            while True:
                for row in await hub.store.read(lambda db: db.all(to_me)):
                    if row.answer is None:
                        answer = await _answer(hub, row.question)
                        await hub.store.write(partial(self._reply, row.id, answer))
                await watch.wait(3600)

    def _reply(self, id: str, answer: list[Any], tx: Tx) -> None:
        tx.run(questions.update().filter_by(id=id, node=self._hub.node.name).values(answer=answer))
        tx.signal(_ANSWERED, here=False)
