"""tockwork import"""

import shutil
import socket
import sys
from pathlib import Path

import click

from tockwork_cli.output import print_json, say
from tockwork_cli.plans.crontab import Crontab, first_words
from tockwork_cli.text_files import label_of, read_text
from tockwork_server.errors import quoted
from tockwork_tasks.plan.model import literal_step
from tockwork_tasks.workflow.environment import user_name


@click.group("import")
def command() -> None:
    """Write a plan from another scheduler's file."""


@command.command()
@click.argument("path", metavar="FILE")
@click.option("--system/--no-system", default=None, help="Whether each line names a user.")
@click.option("--user", metavar="NAME", help="The user that the Hub runs as. By default you.")
@click.option(
    "--notify", metavar="NAME", multiple=True, help="Tell only this notifier of failures."
)
@click.option("--name", help="What owns the schedules once applied. By default the crontab's path.")
def crontab(
    path: str, system: bool | None, user: str | None, notify: tuple[str, ...], name: str | None
) -> None:
    """Print a plan with a schedule for each job of a crontab. It needs no Hub.

    \b
    crontab -l | tockwork import crontab - > cron.json
    tockwork apply cron.json --check
    """
    text, user = read_text(path), user or user_name()
    if system is None and (system := _looks_like_system_form(path, text, user)):
        say("Read in the system form, with a user on each line. If that is wrong: --no-system")
    table = Crontab(label_of(path), user, bool(system), list(notify))
    table.read(text)
    for remark in table.remarks:
        say(remark)
    for place, line, reason in table.left_out:
        say(f"{place}: {quoted(line)} is left out. {reason}")
    say(f"{len(table.schedules)} schedule(s) written, {len(table.left_out)} line(s) left out.")
    left_out = (f"{each.place} is left out. {each.reason}" for each in table.left_out)
    description = " ".join([f"From the crontab {table.label}.", *left_out])
    steps = [literal_step("clockwork.put", args) for args in table.schedules]
    source = f"of {user} on {socket.gethostname()}" if path == "-" else Path(path).resolve()
    name = name or f"crontab {str(source)[-190:]}".strip()  # two crontabs must not share one
    print_json({"name": name, "description": description[:2000], "steps": steps})


def _looks_like_system_form(path: str, text: str, user: str) -> bool:
    file = Path(path).absolute()
    if file == Path("/etc/crontab") or file.parent.name == "cron.d":
        return True
    users = {"root", user, *_local_users()}
    named = users.intersection(words := first_words(text))
    # Some users have a program's name, such as mail, sync and backup.
    return bool(named & {"root", user}) or (
        bool(words) and named == set(words) and not any(map(shutil.which, named))
    )


def _local_users() -> list[str]:
    if sys.platform == "win32":
        return []
    import pwd

    return [entry.pw_name for entry in pwd.getpwall()]
