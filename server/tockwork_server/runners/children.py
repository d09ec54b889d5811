"""Child processes that may outlive the Hub. asyncio's are killed when their loop ends."""

import subprocess
import threading


def reap(child: subprocess.Popen[bytes]) -> None:
    """Collect the child whenever it exits, without waiting for that."""
    if child.poll() is None:
        threading.Thread(target=child.wait, name="reaper", daemon=True).start()
