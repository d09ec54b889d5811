"""Calls one xtrigger function, as a script in a process of its own."""

import json
import os
import random
import sys
import time
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from tockwork_tasks.workflow.cylc_modules import provide_cylc_modules
from tockwork_tasks.workflow.reader.rendered import CYLC_VERSION

XtriggerAnswer = tuple[bool, dict[str, Any]]


def echo(*args: Any, **kwargs: Any) -> XtriggerAnswer:
    """Cylc's toy: met if `succeed` is true, with its keywords as the results."""
    return bool(kwargs.get("succeed")), kwargs


def xrandom(percent: float, secs: float = 0, _: object = None) -> XtriggerAnswer:
    """Cylc's other toy: met by chance."""
    time.sleep(float(secs))
    chance = random.SystemRandom()
    colour = chance.choice(("red", "orange", "yellow", "green", "blue", "indigo", "violet"))
    size = chance.choice(("tiny", "small", "medium", "large", "huge", "humongous"))
    return chance.random() * 100 < float(percent), {"COLOR": colour, "SIZE": size}


BUILT_IN = {"echo": echo, "xrandom": xrandom}


def main() -> None:
    call = json.loads(sys.argv[1])
    provide_cylc_modules(CYLC_VERSION)
    sys.path[:0] = sys.argv[2:]
    with os.fdopen(os.dup(1), "w") as answer:
        os.dup2(2, 1)  # what the function prints is no part of the answer
        name = call["function"]
        is_built_in = name in BUILT_IN and find_spec(name) is None
        function: Any = BUILT_IN[name] if is_built_in else getattr(import_module(name), name)
        met, results = function(*call["args"], **call["kwargs"])
        json.dump(
            [bool(met), {str(key): str(each) for key, each in (results or {}).items()}], answer
        )


if __name__ == "__main__":
    main()
