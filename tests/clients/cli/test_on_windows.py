"""The clients, in a Python that calls itself Windows and lacks what only Unix has."""

import pytest

from tests.support.chats import over_stdio

# What comes first takes another path on Windows, for which this Python has no modules.
WINDOWS = """
import asyncio, os, select, selectors, signal, sys
import click, psutil, rich.console, tzlocal, webbrowser
if "mcp" in sys.orig_argv:  # it takes most of a second
    import mcp.server.stdio

sys.platform = "win32"
for name in "fcntl grp pty pwd resource termios tty".split():
    sys.modules[name] = None
for module, names in {
    select: "poll epoll",
    selectors: "PollSelector EpollSelector",
    os: "fork getuid geteuid killpg getpgid setsid posix_spawn pread fchmod mkfifo",
    signal: "SIGKILL SIGHUP SIGPIPE SIGCONT SIGALRM SIGQUIT setitimer",
}.items():
    for name in names.split():
        vars(module).pop(name, None)
"""


@pytest.fixture
def windows(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WINDOWS)
    return {"PYTHONPATH": str(tmp_path)}


@pytest.fixture
def elsewhere(windows, served):
    return windows | {"TOCKWORK_URL": served.url, "TOCKWORK_TOKEN": served.token}


def test_the_command_line_works_against_a_hub_elsewhere(cli, elsewhere, tmp_path):
    (tmp_path / "flow.cylc").write_text(
        "[scheduling]\n[[graph]]\nR1 = a\n[runtime]\n[[a]]\nscript = echo done"
    )
    assert "serve" in cli("--help", env=elsewhere).stdout  # which loads every command
    cli("job", "submit", "noop", "--wait", env=elsewhere)
    cli("run", "-", input='{"task": "job.list"}', env=elsewhere)
    cli("workflow", "run", tmp_path / "flow.cylc", "--name", "one", env=elsewhere)
    assert cli("workflow", "log", "one", "1/a", env=elsewhere).stdout == "done\n"


async def test_so_does_a_chat(elsewhere):
    async with over_stdio(None, env=elsewhere) as chat:
        assert (await chat.job_submit(command="noop"))["result"]["command"] == "noop"


@pytest.mark.parametrize("words", ["serve", "job list", "service install", "backup copy.db"])
def test_what_needs_a_hub_here_says_so_in_a_line(cli, windows, words):
    refused = cli(*words.split(), env=windows, status=None)
    [line] = refused.stderr.splitlines()
    assert (refused.returncode > 0, "cannot run on Windows" in line) == (True, True)
