"""Conditions of `and` and `or` over any kind of leaf, and their parser."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

from tockwork_server.errors import Invalid, quoted

MAX_NESTING = 50

Leaf = TypeVar("Leaf")
Other = TypeVar("Other")


@dataclass(frozen=True, slots=True)
class AllOf(Generic[Leaf]):
    """Met when each part is; so always, if it has none."""

    parts: "tuple[Condition[Leaf], ...]"


@dataclass(frozen=True, slots=True)
class AnyOf(Generic[Leaf]):
    """Met when one part is."""

    parts: "tuple[Condition[Leaf], ...]"


Condition: TypeAlias = Leaf | AllOf[Leaf] | AnyOf[Leaf]


def all_of(parts: Iterable[Condition[Leaf]]) -> Condition[Leaf]:
    flat: list[Condition[Leaf]] = []
    for part in parts:
        flat.extend(part.parts if isinstance(part, AllOf) else (part,))
    return flat[0] if len(flat) == 1 else AllOf(tuple(flat))


def any_of(parts: Iterable[Condition[Leaf]]) -> Condition[Leaf]:
    flat: list[Condition[Leaf]] = []
    for part in parts:
        flat.extend(part.parts if isinstance(part, AnyOf) else (part,))
    return flat[0] if len(flat) == 1 else AnyOf(tuple(flat))


def conjuncts(condition: Condition[Leaf]) -> tuple[Condition[Leaf], ...]:
    """The parts that must each be met."""
    return _parts(condition) if isinstance(condition, AllOf) else (condition,)


def leaves(condition: Condition[Leaf]) -> Iterator[Leaf]:
    if isinstance(condition, (AllOf, AnyOf)):
        for part in _parts(condition):
            yield from leaves(part)
    else:
        yield condition


def is_met(condition: Condition[Leaf], done: Container[Leaf]) -> bool:
    if isinstance(condition, AllOf):
        return all(is_met(part, done) for part in condition.parts)
    if isinstance(condition, AnyOf):
        return any(is_met(part, done) for part in condition.parts)
    return condition in done


def rewritten(
    condition: Condition[Leaf], change: Callable[[Leaf], Condition[Other] | None]
) -> Condition[Other] | None:
    """The condition with each leaf changed, and left out where the change gives None."""
    if not isinstance(condition, (AllOf, AnyOf)):
        return change(condition)
    kept = [new for part in _parts(condition) if (new := rewritten(part, change)) is not None]
    if not kept:
        return None
    return all_of(kept) if isinstance(condition, AllOf) else any_of(kept)


def unmet(condition: Condition[Leaf], is_done: Callable[[Leaf], bool]) -> Condition[Leaf] | None:
    """What is left of a condition once the leaves that are done count as met; None if nothing."""
    if not isinstance(condition, (AllOf, AnyOf)):
        return None if is_done(condition) else condition
    left = [rest for part in _parts(condition) if (rest := unmet(part, is_done)) is not None]
    if isinstance(condition, AllOf):
        return all_of(left) if left else None
    return any_of(left) if len(left) == len(condition.parts) else None


def in_words(
    condition: Condition[Leaf],
    name: Callable[[Leaf], str] = str,
    both: str = "and",
    either: str = "or",
) -> str:
    """Such as `succeeded and (heads or tails)`."""
    if not isinstance(condition, (AllOf, AnyOf)):
        return name(condition)
    return f" {both if isinstance(condition, AllOf) else either} ".join(
        f"({words})" if isinstance(part, AllOf | AnyOf) else words
        for part in _parts(condition)
        for words in [in_words(part, name, both, either)]
    )


def parse_condition(
    tokens: Sequence[str], both: str, either: str, read: Callable[[str], Leaf]
) -> Condition[Leaf]:
    """Read leaves, parentheses and two operators, of which `both` binds tighter than `either`."""
    groups: list[list[list[Condition[Leaf]]]] = [[[]]]
    wants_name = True
    for token in tokens:
        if wants_name == (token in (both, either, ")")):
            missing = "A name" if wants_name else f"{both!r} or {either!r}"
            raise Invalid(f"{missing} is missing before {quoted(token)}.")
        wants_name = token in (both, either, "(")
        if token == "(":
            if len(groups) > MAX_NESTING:
                raise Invalid(f"Parentheses nest more than {MAX_NESTING} deep.")
            groups.append([[]])
        elif token == ")":
            if len(groups) == 1:
                raise Invalid("A ')' has no '(' before it.")
            inner = groups.pop()
            groups[-1][-1].append(any_of(map(all_of, inner)))
        elif token == either:
            groups[-1].append([])
        elif token != both:
            groups[-1][-1].append(read(token))
    if wants_name:
        raise Invalid("A name is missing" + (f" after {tokens[-1]!r}." if tokens else "."))
    if len(groups) > 1:
        raise Invalid("A '(' is never closed.")
    return any_of(map(all_of, groups[0]))


def _parts(group: AllOf[Any] | AnyOf[Any]) -> tuple[Any, ...]:
    """mypy loses the type of the leaves once a condition is narrowed to a group."""
    return group.parts
