import subprocess
import sys

import pytest

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.reader import render


def test_it_holds_where_the_system_enforces_none_as_on_macos(monkeypatch):
    monkeypatch.setattr(render, "MAX_MEMORY", 64 * 2**20)
    greedy = "kept = b'x' * 100 * 2**20; input()"
    with subprocess.Popen([sys.executable, "-c", greedy], stdin=subprocess.PIPE) as child:
        with pytest.raises(Invalid, match="more than 64 MiB"):
            render.wait_within_caps(child)
        child.kill()
