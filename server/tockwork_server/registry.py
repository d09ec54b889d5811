"""The tasks, and the one path by which any caller reaches one."""

import asyncio
import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import sqlalchemy as sa

import tockwork_schemas
from tockwork_schemas import Schema
from tockwork_server import advice, offers
from tockwork_server.errors import Conflict, Forbidden, Refusal, UnknownTask, did_you_mean, quoted
from tockwork_server.handlers import Call, Handler, Result
from tockwork_server.jobs.model import Outcome
from tockwork_server.names import Speller, speller
from tockwork_server.namespace import Namespace
from tockwork_server.parts import Parts
from tockwork_server.privacy import screened
from tockwork_server.roles import CHAT_MARK, Caller
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tables import audit, first_results
from tockwork_server.validation import Checker, check_plain

AUDITED_CHARACTERS = 2000
MANY = 200  # items in an argument, whose check would hold up the timers and other callers

_FIRST_RESULT = sa.select(first_results.c.result, first_results.c.digest).filter_by(
    task=sa.bindparam("task"), caller=sa.bindparam("caller"), key=sa.bindparam("key")
)


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    schema: Schema  # as types/task.json describes
    handler: Handler

    @property
    def role(self) -> str:
        return str(self.schema["role"])

    @property
    def writes(self) -> bool:
        return self.handler.write is not None

    @property
    def is_for_people(self) -> bool:
        """No job may call it: it is a person's decision, or gives a token that could make one."""
        return "in_person" in self.schema or "secret" in self.schema

    @cached_property
    def checker(self) -> Checker:
        return Checker(self.schema["args"])

    @cached_property
    def _speller(self) -> Speller | None:
        return speller(self.schema["args"])

    @cached_property
    def _action_paths(self) -> list[offers.KeyPath]:
        return list(offers.paths_in(self.schema["result"]))

    def admit(self, hub: Parts, caller: Caller, args: Any) -> Call:
        """Check the role and the arguments, without I/O."""
        caller.require(self.role, self.name)
        if caller.in_job and self.is_for_people:
            raise Forbidden(
                f"Only a person may call {self.name}, and never a job. Ask the Hub's owner.",
                code="needs_a_person",
            )
        check_plain(args)
        self.checker.check(args)
        args = self._speller(args) if self._speller else args
        is_confined = caller.scope is not None and not self.schema.get("any_job")
        if is_confined and args.get(self.schema.get("scope")) != caller.scope:
            raise Forbidden(f"A job's token is good only for its own workflow, {caller.scope!r}.")
        call = Call(hub, caller, self.checker.with_defaults(args), args)
        if self.handler.vet:
            self.handler.vet(call)
        return call

    async def call(self, hub: Parts, caller: Caller, args: Any) -> Result:
        try:
            result = self._detailed(await self._call(hub, caller, args))
        except Refusal as refusal:
            await offers.fit_refusal(hub.store, partial(_admit, hub, caller), caller, refusal)
            raise
        if any(path[0] in result for path in self._action_paths):
            admit = partial(_admit, hub, caller)
            await offers.fit_result(hub.store, admit, caller, result, self._action_paths)
        return result

    def _detailed(self, result: Result) -> Result:
        has_details = "warning_details" in self.schema["result"].get("properties", ())
        return advice.with_warning_details(result) if has_details else result

    async def _call(self, hub: Parts, caller: Caller, args: Any) -> Result:
        values = args.values() if isinstance(args, dict) else ()
        many = any(isinstance(value, list | dict) and len(value) > MANY for value in values)
        if many or self.schema.get("files"):
            return await self.perform(await asyncio.to_thread(self.admit, hub, caller, args))
        return await self.perform(self.admit(hub, caller, args))

    async def perform(self, call: Call) -> Result:
        if self.handler.answer:
            return _shown(call, await self.handler.answer(call))
        if self.handler.read:
            return await call.hub.store.read(partial(self.read, call))
        look = self.handler.look
        if look and (found := await call.hub.store.read(lambda db: look(db, call))):
            return _shown(call, found)
        store, concurrent = call.hub.store, self.handler.concurrent
        if self.handler.write_all and "idempotency_key" not in call.args:
            return await store.write_item(self.write_all, call, concurrent=concurrent)
        result = await store.write(await self.stage(call), concurrent=concurrent)
        return await self.finish(call, result)

    def read(self, call: Call, db: Reader) -> Result:
        assert self.handler.read
        return _shown(call, self.handler.read(db, call))

    async def stage(self, call: Call) -> Callable[[Tx], Result]:
        """Do the slow part of a task that writes, and return the part for a transaction."""
        if self.handler.prepare:
            call.prepared = await self.handler.prepare(call)
        return partial(self.write, call)

    async def finish(self, call: Call, result: Result) -> Result:
        finish = self.handler.finish
        return _shown(call, await finish(call, result)) if finish else result

    async def follow(self, call: Call, result: Result) -> Outcome:
        """Wait for the end of the lasting work that a call has started."""
        assert self.handler.work
        outcome = await self.handler.work.follow(call.hub, result)
        return outcome._replace(result=outcome.result and _shown(call, outcome.result))

    def write(self, call: Call, tx: Tx) -> Result:
        """The part for a transaction. A handler's `prepare` must have run: see `stage`."""
        assert self.handler.write
        key = call.args.get("idempotency_key")
        identity = {"task": self.name, "caller": call.caller.name, "key": key}
        digest = key and _digest(call.args)
        if key is not None and (first := tx.first(_FIRST_RESULT, identity)):
            if first.digest not in (None, digest):
                raise Conflict(
                    f"The idempotency key {quoted(key)} was used before, with other arguments. "
                    "Repeat that call as it was, or give this one a new key.",
                    field="idempotency_key",
                    code="key_reused",
                )
            return _shown(call, dict(first.result))
        result = self._detailed(self.handler.write(tx, call))
        if key is not None:  # if another node has just used the key, this fails and all runs again
            kept = {"result": result, "time": tx.now, "digest": digest}
            tx.run(first_results.insert(), identity | kept)
        return self._audited(tx, call, result)

    def write_all(self, tx: Tx, calls: list[Call]) -> list[Result]:
        """Like `write` for each call in turn, in fewer statements if the handler takes a list."""
        if not self.handler.write_all or any("idempotency_key" in call.args for call in calls):
            return [self.write(call, tx) for call in calls]
        made = zip(calls, self.handler.write_all(tx, calls), strict=True)
        return [self._audited(tx, call, self._detailed(result)) for call, result in made]

    def _audited(self, tx: Tx, call: Call, result: Result) -> Result:
        """The result as the caller may see it, once any change is in the audit list."""
        if result.get("changed", True):
            self._audit(tx, call, result)
        return _shown(call, result)

    def _audit(self, tx: Tx, call: Call, result: Result) -> None:
        names = (
            found.get(key) for found in (call.args, result) for key in ("workflow", "name", "id")
        )
        subject = next((str(name) for name in names if name is not None), None)
        known = self.schema["args"].get("properties", {})
        kept = {k: v for k, v in call.given.items() if not known.get(k, {}).get("writeOnly")}
        args = json.dumps(kept, ensure_ascii=False)[:AUDITED_CHARACTERS]
        mark = CHAT_MARK if call.caller.in_chat else ""
        who = {"caller": call.caller.name + mark, "role": call.caller.role}
        tx.append(
            audit, {"time": tx.now, "task": self.name, "subject": subject, "args": args, **who}
        )


class Registry:
    def __init__(self, namespaces: Sequence[Namespace]) -> None:
        self.namespaces = namespaces
        self._tasks: dict[str, Task] = {}
        for namespace in namespaces:
            for handler in _handlers_of(namespace):
                schema = tockwork_schemas.load(namespace.schemas / f"{handler.task}.json")
                if handler.task in self._tasks:
                    raise ValueError(f"Two handlers claim the task {handler.task}")
                self._tasks[handler.task] = Task(handler.task, schema, handler)

    def __iter__(self) -> Iterator[Task]:
        return (self._tasks[name] for name in sorted(self._tasks))

    def __contains__(self, name: str) -> bool:
        return name in self._tasks

    def find(self, name: str) -> Task:
        if name in self._tasks:
            return self._tasks[name]
        raise self.unknown(name)

    def unknown(self, name: str) -> UnknownTask:
        meant = re.sub(r"^schedules?\.", "clockwork.", name)  # as the command line calls them
        hint = did_you_mean(meant, self._tasks, cutoff=0.75)
        ending = hint or " The command 'tockwork call rpc.discover' lists them."
        return UnknownTask(
            f"No task is named {quoted(name)}.{ending}", field="task", hint=hint.strip()
        )


def _digest(args: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(args, sort_keys=True).encode()).hexdigest()


def _shown(call: Call, result: Result) -> Result:
    """No result reaches a caller, a job or a plan's step but through this."""
    if call.caller.may("admin"):
        return result
    screens = [
        partial(each.screen, call.hub)
        for each in call.hub.service(Registry).namespaces
        if each.screen
    ]
    shown: Result = screened(result, call.caller, screens)
    return shown


def _admit(hub: Parts, caller: Caller, db: Reader, action: advice.Action) -> None:
    task = hub.service(Registry).find(action.task)
    call = task.admit(hub, caller, dict(action.args))
    if task.handler.guard:
        task.handler.guard(db, call)


def _handlers_of(namespace: Namespace) -> set[Handler]:
    return {
        value
        for module in namespace.handlers
        for value in vars(module).values()
        if isinstance(value, Handler)
    }
