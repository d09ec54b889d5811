"""A pytest plugin that marks each test with its tier, which follows from the fixtures that it uses."""

import pytest

TIERS = {
    "system": "needs another program, such as `tockwork serve`, PostgreSQL or a browser",
    "hub": "has a Hub in its own process",
    "pure": "has no Hub",
}


def pytest_configure(config):
    for name, meaning in TIERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


@pytest.fixture(scope="session")
def whole_system():
    """Every fixture that starts another program asks for this, and so does a test that does."""


def pytest_itemcollected(item):
    # A file's tests that share a Hub or a browser go to one worker, or else each would start its own.
    if {"served", "window"} & set(item.fixturenames) and not item.get_closest_marker("xdist_group"):
        item.add_marker(pytest.mark.xdist_group(item.path.stem))
    is_example = item.nodeid.startswith("examples/")  # each starts a Hub as a user's test would
    if is_example or "whole_system" in item.fixturenames or item.get_closest_marker("system"):
        item.add_marker("system")
    else:
        item.add_marker("hub" if "start_hub" in item.fixturenames else "pure")
