"""Each page's code blocks, run in order on a Hub of their own."""

import pytest

from tests.support.manual import PAGES, Block
from tests.support.readers import ONE_TASK, USUAL_URL, examples, follow_page
from tockwork_server.errors import Invalid

# The examples of tasks.md name things that do not exist; test_registry.py holds each to its schema.
WITH_EXAMPLES = [page for page in PAGES if page.name != "tasks.md" and examples(page)]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
async def test_the_examples_of_a_page_run(page, reader):
    await follow_page(reader, page)


async def test_a_wrong_example_of_each_kind_fails(reader):
    wrong = [
        ("sh", "tockwork job lisst | cat\ntrue"),
        ("sh", f"echo {USUAL_URL.replace('8750', '1')}"),
        ("python", "import tockwork.nothing"),
        ("json", '{"task": "job.submit", "args": {"comand": "noop"}}'),
        ("json", '{"jsonrpc": "2.0", "method": "job.nothing", "id": 1}'),
        ("toml", "node.slotts = 1"),
        ("ini", ONE_TASK + "scrip = true"),
        ("ini", "# global.cylc\n[platforms]\nnothing = 1"),
        ("console", "$ true"),
    ]
    for language, text in wrong:
        with pytest.raises((AssertionError, Invalid)):
            await reader.follow(Block(1, language, text, mark=""))
