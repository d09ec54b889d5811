"""jsonschema-rs accepts and jsonschema words the refusals, so the two must judge alike."""

import json
from collections import Counter
from pathlib import Path

from tests.fuzz.arguments import Arguments
from tockwork_server.errors import Refusal
from tockwork_server.hub import Hub
from tockwork_server.validation import check_plain
from tockwork_tasks import installed


def verdicts(checker, value):
    return checker._accepts(value), checker._validator.is_valid(value)


def test_both_validators_judge_the_arguments_of_every_task_alike(campaign):
    registry = Hub(Path(), installed.namespaces()).registry
    arguments, seen = Arguments(campaign.dice, registry), Counter()
    for name in arguments.tasks * 25:
        args = arguments.tame(name)
        try:
            check_plain(args)  # which comes before either of them
        except Refusal:
            continue
        fast, slow = verdicts(registry.find(name).checker, args)
        # Only Python's \w takes letters beyond ASCII, and jsonschema has the last word on those.
        is_ascii = json.dumps(args, ensure_ascii=False).isascii()
        assert fast == slow or (slow and not is_ascii), (name, args)
        seen[fast] += 1
    assert min(seen[True], seen[False]) > 50
