"""Runs inputs, and keeps the shortest for each fault, so that one run shows every fault."""

import os
import signal
import traceback
from collections import Counter
from contextlib import contextmanager

from tests.fuzz.dice import Dice
from tockwork_server.errors import Internal, Refusal

SEED = os.environ.get("FUZZ_SEED", "1")
TIMES = int(os.environ.get("FUZZ_TIMES", "1"))
HUNG = 5  # seconds of CPU, which a loaded machine does not stretch
LONGEST_REFUSAL = 20_000


class Hung(BaseException):
    """No `except Exception` of the product swallows it."""


class Campaign:
    def __init__(self, name):
        self.dice = Dice(f"{SEED} {name}")
        self.tally = Counter()
        self._faults = {}

    @contextmanager
    def trying(self, given, refusal=Refusal):
        try:
            yield
        except (Exception, Hung) as error:
            refused = isinstance(error, refusal) and not isinstance(error, Internal)
            if refused and 0 < len(str(error)) < LONGEST_REFUSAL:
                self.tally["refusals"] += 1
            else:
                self._keep(error, given)
        else:
            self.tally["results"] += 1

    def conclude(self):
        assert not self._faults, f"With seed {SEED}:\n" + "\n\n".join(self._faults.values())
        attempts = self.tally.total()
        assert attempts / 20 < self.tally["results"] < attempts, "The inputs are too one-sided."

    def _keep(self, error, given):
        self.tally["faults"] += 1
        frames = traceback.extract_tb(error.__traceback__)
        ours = [each for each in frames if "/tockwork_" in each.filename] or frames
        places = [f"{each.filename.split('tockwork_')[-1]}:{each.lineno}" for each in ours[-4:]]
        report = f"{type(error).__name__}: {str(error)[:300]}\n  at {places}\n  for {given!r}"
        kind = type(error), places[-1]
        self._faults[kind] = min(self._faults.get(kind, report), report, key=len)


@contextmanager
def watchdog():
    def bark(*_):
        raise Hung(f"No answer after {HUNG} seconds of CPU.")

    before = signal.signal(signal.SIGPROF, bark)
    signal.setitimer(signal.ITIMER_PROF, HUNG)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
