"""The desktop of the Hub's user, through the system's own command: gdbus, or osascript on macOS."""

import html
import json
import os
import subprocess
import sys
from pathlib import Path

URL = "desktop://"
LONGEST_BODY = 1000
ANSWER_SECONDS = 5
NO_DESKTOP = "No desktop answered."

_SERVICE = "org.freedesktop.Notifications"
_APPLESCRIPT = """on run {theTitle, theBody}
display notification theBody with title theTitle
end run"""


def is_possible() -> bool:
    """Whether the user has a session. At login, it is there before its desktop answers."""
    return not _is_off() and (sys.platform == "darwin" or _bus_address() is not None)


def answers() -> bool:
    """Whether a message would be shown now. This blocks."""
    if sys.platform == "darwin":
        return is_possible()
    return is_possible() and _call("GetCapabilities") is not None


def show(title: str, body: str) -> bool:
    """Show plain text, and say whether the desktop took it. This blocks."""
    if not is_possible():
        return False
    if len(body) > LONGEST_BODY:
        body = body[: LONGEST_BODY - 3] + "..."
    if sys.platform == "darwin":
        return _run(["osascript", "-e", _APPLESCRIPT, "--", title, body]) is not None
    capabilities = _call("GetCapabilities")
    if capabilities is None:
        return False
    if "'body-markup'" in capabilities:
        body = html.escape(body, quote=False)
    # The arguments are GVariant text, which reads a JSON string as JSON does.
    texts = [json.dumps(text, ensure_ascii=False) for text in (title, body)]
    replaces, icon, actions, hints, never_expires = "uint32 0", '""', "@as []", "@a{sv} {}", "0"
    arguments = '"tockwork"', replaces, icon, *texts, actions, hints, never_expires
    return _call("Notify", *arguments) is not None


def _is_off() -> bool:
    return os.environ.get("TOCKWORK_DESKTOP", "").strip().lower() == "off"


def _bus_address() -> str | None:
    """A chat assistant passes on neither variable, so the usual socket is tried too."""
    if address := os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
        return None if address.startswith("disabled:") else address
    socket = Path(os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}", "bus")
    return f"unix:path={socket}" if os.access(socket, os.W_OK) else None


def _call(method: str, *arguments: str) -> str | None:
    where = f"--dest={_SERVICE}", "--object-path=/org/freedesktop/Notifications"
    command = ["gdbus", "call", "--session", *where, f"--method={_SERVICE}.{method}", *arguments]
    return _run(command, DBUS_SESSION_BUS_ADDRESS=_bus_address() or "")


def _run(command: list[str], **variables: str) -> str | None:
    """What it printed, or None if it failed."""
    try:
        return subprocess.run(
            command,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=ANSWER_SECONDS,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None
