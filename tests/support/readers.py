"""A reader of the manual, who runs its code blocks. docs/developing.md has the rules."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress

from tests.support.chats import over_http
from tests.support.job_types import declared_types
from tests.support.manual import blocks
from tests.support.missing import missing
from tests.support.waiting import eventually
from tockwork_server import settings

NOT_RUN = "not run: "
RUNS_UNTIL = "runs until it prints: "
USUAL_URL = "http://127.0.0.1:8750"
ONE_TASK = "[scheduling]\n[[graph]]\nR1 = a\n[runtime]\n[[a]]\n"

# A reader's shell, but for what would take a fixed port, read our own crontab or build something.
PRELUDE = """
set -euo pipefail
tockwork() { if [[ $1 == serve ]]; then set -- "$@" --port 0; fi; command tockwork "$@"; }
curl() { command curl --fail-with-body --noproxy '*' "$@"; }
crontab() { echo '0 2 1 1 * true'; }
make() { command make --dry-run -C "$CHECKOUT" "$@"; }
"""


class Reader:
    """Follows a page, in a scratch home folder that has a copy of examples/."""

    def __init__(self, live, folder):
        self.live = live
        self.folder = folder

    async def follow(self, block):
        if block.mark.startswith(RUNS_UNTIL):
            await self.sh(block.text, until=block.mark.removeprefix(RUNS_UNTIL))
        else:
            assert not block.mark, f"unknown mark: {block.mark}"
            assert block.language in ("sh", "python", "json", "yaml", "toml", "ini", "chat")
            await getattr(self, block.language)(block.text)

    async def sh(self, text, until=None):
        assert_stays_on_the_hub(text)
        if "curl " in text and not shutil.which("curl"):
            missing("curl")
        script = PRELUDE + text.replace(USUAL_URL, self.live.url)
        with tempfile.TemporaryFile("ab+") as log:

            def output():
                return os.pread(log.fileno(), 2**20, 0).decode(errors="replace")

            shell = subprocess.Popen(
                ["bash", "-c", script],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            try:
                await eventually(lambda: shell.poll() is not None or (until and until in output()))
                assert shell.returncode == (None if until else 0), output()
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(shell.pid, signal.SIGKILL)
                shell.wait()

    async def with_file(self, command, name, text):
        assert_stays_on_the_hub(text)
        (self.folder / name).write_text(text, "utf-8")
        await self.sh(f"{command} {name}")

    async def python(self, text):
        await self.with_file("python", "example.py", text)

    async def yaml(self, text):
        await self.with_file("tockwork run", "plan.yaml", text)

    async def json(self, text):
        data = json.loads(text)
        if "jsonrpc" in data:
            _, answer = await self.live.post("/rpc", data)
            assert "result" in answer, answer
        elif "graph" in data:
            await self.live.call("workflow.put", name="example", definition=data)
        else:
            await self.with_file("tockwork run", "plan.json", text)

    async def toml(self, text):
        """Read as the Hub reads it, but not put in force: its notifiers name outside hosts."""
        declared_types(settings.parse(text)["job_types"])

    async def ini(self, text):
        if text.startswith("# global.cylc"):
            (self.live.home / "global.cylc").write_text(text, "utf-8")
            text = ONE_TASK
        assert (await self.live.call("workflow.validate", source=text))["warnings"] == []

    async def chat(self, text):
        assert_stays_on_the_hub(text)
        async with over_http(self.live) as chat:
            for line in text.splitlines():
                tool, _, args = line.partition(" ")
                await getattr(chat, tool)(**json.loads(args or "{}"))


def assert_stays_on_the_hub(text):
    assert "://" not in text.replace(USUAL_URL, ""), "an example that runs may name no other host"


def examples(page):
    return [
        block
        for block in blocks(page)
        if block.language != "text" and not block.mark.startswith(NOT_RUN)
    ]


async def follow_page(reader, page):
    for block in examples(page):
        try:
            await reader.follow(block)
        except Exception as error:
            error.add_note(f"In the example at {page.name}:{block.line}")
            raise
