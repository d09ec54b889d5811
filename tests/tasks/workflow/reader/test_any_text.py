"""Whatever the text, the reader gives a result or an Invalid that says where."""

import random
from pathlib import Path

import pytest

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.reader.bundle import Bundle
from tockwork_tasks.workflow.reader.overrides import override_path, read_override
from tockwork_tasks.workflow.reader.read import read_flow
from tockwork_tasks.workflow.reader.render import render

CASES = sorted((Path(__file__).parents[3] / "cases" / "workflows").glob("*/flow.cylc"))
SCRAPS = [
    *"[]=#\"'\\,<>*$!-\n\r\t \0é٣²",
    *('"""', "'''", "\\\n", "..", "9" * 5000, "\n%include ", "\n[cylc]\n", "\n[[dependencies]]\n"),
    *("\n[[[job]]]\n", "\nexecution retry delays = 2*", "\nmax active cycle points = ", "PT1"),
]


def read_source(text):
    return read_flow(render(Bundle.from_arguments(text), {}, {}))


def read_rose_file(text):
    return render(Bundle.from_arguments("", [{"path": "rose-suite.conf", "text": text}]), {}, {})


def damaged(text, chance):
    for _ in range(chance.randint(1, 3)):
        start = chance.randint(0, len(text))
        text = text[:start] + chance.choice(SCRAPS) + text[start + chance.choice([0, 1, 9]) :]
    return text


OVERRIDES = ["[environment]A='b'", "execution retry delays=2*PT1M", "[events]handlers='a', b"]


@pytest.mark.parametrize(
    ("reader", "samples", "starts"),
    [
        (read_source, [case.read_text().replace("#!", "") for case in CASES], "flow.cylc, line "),
        (read_rose_file, ["[env]\nA=b\n[template variables]\nC=['$A',\n =1]"], "rose-suite.conf, "),
        (read_override, OVERRIDES, ""),
        (override_path, OVERRIDES, ""),
    ],
    ids=["flow.cylc", "rose-suite.conf", "put", "cancel"],
)
def test_damaged_text_is_read_or_refused(reader, samples, starts):
    chance = random.Random(1)
    refusals = []
    for _ in range(2000):
        try:
            reader(damaged(chance.choice(samples), chance))
        except Invalid as error:
            refusals.append(error.message)
    assert 0 < len(refusals) < 2000
    assert [text for text in refusals if not text.startswith(starts) or len(text) > 1000] == []
