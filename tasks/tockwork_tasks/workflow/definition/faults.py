"""Errors and warnings, each with its place in the workflow's files."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.reader.tree import Place


@contextmanager
def at(place: Place) -> Iterator[None]:
    """Give this place to an error."""
    try:
        yield
    except Invalid as error:
        raise place.invalid(error.message) from None


@dataclass
class Warnings:
    """Warnings, in order and once each. The `blockers` among them keep a workflow from playing."""

    texts: dict[str, None]
    blockers: dict[str, None]

    def warn(self, place: Place, text: str) -> None:
        self.texts[f"{place}: {text}"] = None

    def block(self, place: Place, text: str) -> None:
        self.warn(place, text)
        self.blockers[f"{place}: {text}"] = None
