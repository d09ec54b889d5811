import os

import pytest


def missing(what):
    """Skip a test for want of a program. CI installs them all, so there it fails."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"{what} is not installed")
