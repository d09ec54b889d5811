"""A workflow on the disk, as a command line names it."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from tockwork.client import Client
from tockwork.errors import Invalid
from tockwork.wire import Result
from tockwork_cli.options import home_folder, stacked
from tockwork_cli.output import say
from tockwork_cli.text_files import read_text
from tockwork_tasks.workflow import offline
from tockwork_tasks.workflow.definition.definition import Definition
from tockwork_tasks.workflow.reader.bundle import MAX_BYTES, Bundle
from tockwork_tasks.workflow.reader.folder import read_folder, stands_alone
from tockwork_tasks.workflow.reader.rendered import INITIAL_POINT
from tockwork_tasks.workflow.reader.variables import variables_from

name_option = click.option("--name", help="Its name on the Hub. By default the folder's.")


@dataclass(frozen=True)
class Source:
    name: str
    bundle: Bundle
    variables: dict[str, Any]

    def starting(self, initial: str | None) -> "Source":
        """With a stand-in for the initial cycle point, should it have none."""
        if not initial:
            return self
        return replace(self, variables=self.variables | {INITIAL_POINT: initial})

    def load(self) -> Definition:
        return offline.load(self.bundle, self.name, self.variables, home_folder())

    def put(self, hub: Client, name: str, *, clear_vars: bool) -> Result:
        args = {"vars": self.variables, "environ": self._environ(), **self.bundle.as_arguments()}
        try:
            return hub.call("workflow.put", name=name, clear_vars=clear_vars, **args)
        except Invalid as error:
            if error.field != "name":
                raise
            raise Invalid(error.message, field="name", hint="Give another with --name.") from None

    def _environ(self) -> dict[str, str]:
        """Only what its files mention goes to the Hub, since an environment holds secrets."""
        texts = [file.data for file in self.bundle.files.values() if b"\0" not in file.data]
        return {
            name: os.fsencode(value).decode(errors="replace")
            for name, value in os.environ.items()
            if name == "CYLC_PYTHONPATH"
            or (name.isidentifier() and any(name.encode() in text for text in texts))
        }


variable_options = stacked(
    click.option(
        "-s",
        "--set",
        "assignments",
        multiple=True,
        metavar="NAME=VALUE",
        help="A template variable, as a Python literal.",
    ),
    click.option(
        "--set-file",
        "files",
        multiple=True,
        metavar="FILE",
        help="A file of NAME=VALUE lines. --set wins over it.",
    ),
)


def read_source(path: Path, assignments: list[str], files: list[str]) -> Source:
    lines = [line for file in files for line in read_text(file, MAX_BYTES).split("\n")]
    variables = variables_from([*lines, *assignments])
    return Source(_name_of(path), read_folder(path, say), variables)


def takes_source(verb: Callable[..., None]) -> Callable[..., None]:
    """Gives a verb PATH, --set and --set-file, as one first argument."""

    @click.argument("path", type=click.Path(path_type=Path))
    @variable_options
    @wraps(verb)
    def read(path: Path, assignments: list[str], files: list[str], **options: Any) -> None:
        verb(read_source(path, assignments, files), **options)

    return read


initial_option = click.option(
    "--initial", "--icp", metavar="POINT", help="For a missing initial cycle point."
)


def takes_initial(verb: Callable[..., None]) -> Callable[..., None]:
    """Below `takes_source`, for a verb that does not play."""

    @initial_option
    @wraps(verb)
    def supply(source: Source, initial: str | None, **options: Any) -> None:
        verb(source.starting(initial), **options)

    return supply


def _name_of(path: Path) -> str:
    if stands_alone(path):
        return path.stem
    return Path(os.path.normpath(Path.cwd() / (path.parent if path.is_file() else path))).name
