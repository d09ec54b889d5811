import os
import shutil

import pytest

from tests.support.manual import ROOT
from tests.support.processes import TOCKWORK
from tests.support.readers import Reader
from tockwork_cli.hosting import MOUNTS

# Stands in for a command-line assistant, so that no example reaches a real one.
ASSISTANT = """#!/bin/sh
[ "$1" = -p ] || exit 2
echo "You asked: $2"
tockwork schedule delete Briefing 2>&1 || true  # as one that was misled might
"""


@pytest.fixture
async def reader(whole_system, start_hub, tmp_path, monkeypatch):
    home = tmp_path / ".local/share/tockwork"
    home.parent.mkdir(parents=True)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("TOCKWORK_HOME", str(home))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("CHECKOUT", str(ROOT))
    monkeypatch.setenv("PATH", str(TOCKWORK.parent), prepend=os.pathsep)
    (assistant := tmp_path / "bin/claude").parent.mkdir()
    assistant.write_text(ASSISTANT)
    assistant.chmod(0o755)
    monkeypatch.setenv("PATH", str(assistant.parent), prepend=os.pathsep)
    return Reader(await start_hub(home, mounts=MOUNTS), tmp_path)
