"""Cases that share a Hub. Its start costs more than a refusal or a small workflow does."""

import inspect
from functools import wraps


def on_one_hub(names, cases):
    """Like `pytest.mark.parametrize`, but the cases take turns on one set of fixtures.

    Each is reported by itself. Use it where no case leaves anything that the next would meet.
    """
    if isinstance(names, str):
        names, cases = [names], [[case] for case in cases]

    def decorate(test):
        @wraps(test)
        async def run_each(subtests, **fixtures):
            for case in cases:
                values = dict(zip(names, case, strict=True))
                with subtests.test(repr(values)[:200]):
                    await test(**fixtures, **values)

        needed = [name for name in inspect.signature(test).parameters if name not in names]
        run_each.__signature__ = inspect.Signature(
            [
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY)
                for name in ["subtests", *needed]
            ]
        )
        return run_each

    return decorate
