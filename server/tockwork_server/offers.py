"""Which of an answer's actions its caller gets. Only this module weighs them against a role."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from tockwork_schemas import load_type
from tockwork_server import advice
from tockwork_server.advice import Action
from tockwork_server.errors import Forbidden, Refusal, Unavailable
from tockwork_server.roles import Caller
from tockwork_server.store.store import Store
from tockwork_server.store.transaction import Reader

KeyPath = tuple[str | None, ...]  # keys, and None for each item of a list
Admit = Callable[[Reader, Action], object]  # raises what the call would be refused with

_ACTION = load_type("action")


def paths_in(schema: Any, above: KeyPath = ()) -> Iterator[KeyPath]:
    """Where a schema has lists of actions. Elsewhere such a list is some user's data."""
    if not isinstance(schema, dict):
        return
    if schema.get("items") == _ACTION:
        yield above
    yield from paths_in(schema.get("items"), (*above, None))
    for key, inner in schema.get("properties", {}).items():
        yield from paths_in(inner, (*above, key))
    for choice in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from paths_in(choice, above)


async def fit_result(
    store: Store, admit: Admit, caller: Caller, result: Any, paths: Sequence[KeyPath]
) -> None:
    lists = [found for path in paths for found in _at(result, path) if found]
    wanted = [[Action(**each) for each in found] for found in lists]
    for found, actions in zip(lists, await _offered(store, admit, caller, wanted), strict=True):
        found[:] = advice.as_json(actions)


async def fit_refusal(store: Store, admit: Admit, caller: Caller, refusal: Refusal) -> None:
    [refusal.actions] = await _offered(store, admit, caller, [refusal.actions])


def _at(value: Any, path: KeyPath) -> Iterator[Any]:
    if not path:
        yield value
    elif path[0] is None:
        for item in value or ():
            yield from _at(item, path[1:])
    elif isinstance(value, dict):
        yield from _at(value.get(path[0]), path[1:])


async def _offered(
    store: Store, admit: Admit, caller: Caller, lists: Sequence[Sequence[Action]]
) -> Sequence[Sequence[Action]]:
    if not any(lists) or (caller.may("admin") and caller.scope is None):
        return lists

    def choose(db: Reader) -> list[list[Action]]:
        return [[it for each in one if (it := _offer(admit, db, each))] for one in lists]

    with suppress(Unavailable):  # the call itself is done, and must be answered
        return await store.read(choose)
    return [[] for _ in lists]


def _offer(admit: Admit, db: Reader, action: Action) -> Action | None:
    """The action if the caller may take it, or else its proposal if the caller may make that."""
    for choice in (action, action.as_proposal()):
        try:
            admit(db, choice)
        except Forbidden:
            continue
        except Refusal:  # what it is about is gone
            break
        return choice
    return None
