"""tockwork approve"""

from textwrap import indent

import click

from tockwork.client import Client
from tockwork.wire import Result
from tockwork_cli.connecting import fetch, print_page
from tockwork_cli.options import json_option, wants_json
from tockwork_cli.output import Columns, local_time, print_json, print_result, say, tell, time_at
from tockwork_cli.plans.following import exit_unless_succeeded, see_through
from tockwork_cli.plans.leftovers import tell_what_is_left
from tockwork_cli.status import FAILED
from tockwork_cli.temporary import some_hub

_PENDING: Columns = {"id": "id", "by": "proposer", "expires": time_at("expires"), "why": "reason"}


@click.command("approve")
@click.argument("id", type=int, required=False)
@click.option("--yes", is_flag=True, help="Do not ask, unless what it replaces has changed.")
@click.option("--reject", is_flag=True, help="Turn it down.")
@click.option("--list", "only_list", is_flag=True, help="List those that wait. Decide nothing.")
@json_option
def command(id: int | None, yes: bool, reject: bool, only_list: bool) -> None:
    """Show what an assistant has proposed, and run it with your rights if you agree.

    Without ID, go through all that wait. With --json and neither --yes nor --reject, only show.
    """
    if id is None and (yes or reject):
        raise click.UsageError("--yes and --reject need the ID of a proposal.")
    if yes + reject + only_list > 1:
        raise click.UsageError("Give only one of --yes, --reject and --list.")
    with some_hub() as hub:
        if id is None or only_list:
            pending = fetch(hub, "plan.proposals", state="pending")
            if only_list or wants_json() or not pending["items"]:
                print_page(pending, _PENDING, empty="No proposal waits.")
            else:
                for each in reversed(pending["items"]):
                    _ask(hub, each["id"])
        elif reject:
            _reject(hub, id)
        elif yes:
            if not wants_json():
                _show(hub.call("plan.review", id=id))
            _follow(hub, hub.call("plan.approve", id=id))
        elif wants_json():
            print_json(hub.call("plan.review", id=id))
        elif not _ask(hub, id):
            raise SystemExit(FAILED)


def _ask(hub: Client, id: int) -> bool:
    """Whether a decision was made."""
    review = hub.call("plan.review", id=id)
    _show(review)
    if review["state"] != "pending":
        say(f"Proposal {id} is {review['state']}, so there is nothing to decide.")
        return False
    question = "Run this with your rights? y(es), n(o: reject it) or l(ater)"
    answers = click.Choice(["y", "yes", "n", "no", "l", "later"], case_sensitive=False)
    try:
        answer = click.prompt(question, "later", type=answers, show_choices=False, err=True)[0]
    except click.Abort:
        say(f"\nNothing was decided. To approve with no question: tockwork approve {id} --yes")
        raise SystemExit(FAILED) from None
    if answer == "y":
        _follow(hub, hub.call("plan.approve", id=id, digest=review["digest"]))
    elif answer == "n":
        _reject(hub, id)
    return bool(answer != "l")


def _show(review: Result) -> None:
    tell(f"Proposal {review['id']}, by {review['proposer']} at {local_time(review['created'])}")
    tell(f"Its reason: {review['reason']}")
    how = ", all or nothing" if review["atomic"] else ""
    verb = "would run" if review["state"] == "pending" else "asked to run"
    _show_sections(f"It {verb}{how}:", review["runs"])
    if review["state"] != "pending":
        tell("")  # what is stored now says nothing of what it replaced
        return
    if review["replaces"]:
        _show_sections("It would replace or act on:", review["replaces"])
    else:
        tell("\nIt would replace nothing.")
    tell("")


def _show_sections(heading: str, sections: list[Result]) -> None:
    tell(f"\n{heading}")
    for section in sections:
        tell(f"  {section['title']}\n{indent(section['text'], '    ')}".rstrip("\n"))


def _reject(hub: Client, id: int) -> None:
    print_result(hub.call("plan.reject", id=id), f"Proposal {id} is rejected.")


def _follow(hub: Client, approved: Result) -> None:
    run = see_through(hub, approved["run"])
    tell_what_is_left(hub, run)
    exit_unless_succeeded(run)
