"""Helpers that give an error its place in the workflow's files."""

from collections.abc import Iterator
from contextlib import contextmanager

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.reader.tree import Place


@contextmanager
def at(place: Place) -> Iterator[None]:
    """Give this place to an error that has none yet."""
    try:
        yield
    except Invalid as error:
        if "file" in error.details:
            raise
        raise place.invalid(error.message) from None
