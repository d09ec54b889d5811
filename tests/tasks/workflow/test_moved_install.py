"""tockwork is installed anew at another path while a task runs."""

import sys

import pytest

from tests.support.waiting import eventually
from tests.support.workflows import Workflow, one_line


@pytest.mark.parametrize("calls_while_off", [False, True])
async def test_a_running_tasks_cylc_command_goes_on_working(
    live, gate, tmp_path, monkeypatch, calls_while_off
):
    old, errors = tmp_path / "python", tmp_path / "errors"
    old.write_text(f'#!/bin/sh\nexec {sys.executable} "$@"\n')
    old.chmod(0o755)
    script = one_line(f"{gate.wait}; cylc message half 2>{errors}")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(old))
        runtime = f"[[a]]; script = {script}; [[[outputs]]]; half = half"
        flow = await Workflow(live).start("a:half => b", runtime)
        await flow.reaches("1/a", "running")
        await eventually(lambda: list(live.home.glob("workflows/*/*/work/1/a")))
        await live.stop()
    old.unlink()
    if calls_while_off:
        gate.open()
        await eventually(lambda: errors.exists() and "is missing" in errors.read_text())
    await live.start()
    gate.open()
    assert await flow.outcome() == "completed"
