import pytest


@pytest.fixture
def user_home(tmp_path, monkeypatch):
    """The home folder of the jobs of a Hub that starts afterwards."""
    (home := tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(home))
    return home
