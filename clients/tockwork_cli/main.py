"""The tockwork command. It loads a file of `commands/` only when that one is asked for."""

import atexit
import gc
import io
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from tockwork.errors import Invalid, TockworkError, from_json
from tockwork.location import NOT_ON_WINDOWS
from tockwork_cli.options import home_option, wants_json
from tockwork_cli.output import print_json, say, with_commands
from tockwork_cli.status import FAILED, REFUSED
from tockwork_server.errors import Refusal, did_you_mean, quoted


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(
            path.stem.replace("_", "-") for path in Path(__file__).parent.glob("commands/[a-z]*.py")
        )

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            if ctx.resilient_parsing:
                return None
            ctx.fail(f"There is no command {quoted(cmd_name)}.{did_you_mean(cmd_name, names)}")
        if cmd_name not in self.commands:
            command = import_module(f"tockwork_cli.commands.{cmd_name.replace('-', '_')}").command
            self.add_command(_with_home(command), cmd_name)
        return self.commands[cmd_name]

    def main(self, *args: Any, **options: Any) -> Any:
        if Path(sys.argv[0]).name == "cylc":  # a link to this program
            options["args"] = ["cylc", "--", *sys.argv[1:]]
        return super().main(*args, **options)

    def invoke(self, ctx: click.Context) -> Any:
        # Collections find nothing in what is being imported, and nothing worth freeing at the exit.
        gc.set_threshold(20_000)
        atexit.register(gc.freeze)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            error = from_json(refusal.as_json())
        except TockworkError as refusal:
            error = refusal
        except ModuleNotFoundError as missing:
            if missing.name != "fcntl":  # with which a base folder is locked
                raise
            error = Invalid(f"This command must run where the Hub does. {NOT_ON_WINDOWS}")
        say(with_commands(f"Error: {error}", error.actions))
        if wants_json():
            print_json({"error": error.as_json()})
        raise SystemExit(FAILED if error.kind in ("unavailable", "internal") else REFUSED)


def _with_home(command: click.Command) -> click.Command:
    if isinstance(command, click.Group):
        for each in set(command.commands.values()):
            _with_home(each)
    return home_option(command)


@click.group("tockwork", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@home_option
@click.version_option(package_name="tockwork", message="%(package)s %(version)s")
def main() -> None:
    """A durable scheduler for people and their chat assistants.

    Exit status: 0 done, 1 the work failed, 2 the input was refused.
    """
