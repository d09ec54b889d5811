"""Keeping the shell and chat assistants, which are not given XDG_DATA_HOME, on one base folder."""

from contextlib import suppress
from pathlib import Path

from tockwork.location import folder_under_xdg, usual_folder
from tockwork_cli.output import say


def share_with_chats(home: Path) -> None:
    """If `home` is in XDG_DATA_HOME, makes the usual folder a link to it, or says why it cannot."""
    if home != folder_under_xdg():
        return
    usual = usual_folder()
    with suppress(OSError):
        usual.parent.mkdir(parents=True, exist_ok=True)
        usual.symlink_to(home)
    if usual.exists() and usual.resolve() != home.resolve():
        say(
            f"Warning: This uses the base folder {home}, but chat assistants use {usual}, and so "
            "another Hub. Stop the Hub that you do not want, and move its folder away."
        )
