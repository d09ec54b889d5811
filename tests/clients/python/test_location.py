"""Which address and token a client would use. Nothing here connects."""

import pytest

from tockwork import Forbidden, Invalid, NoHub
from tockwork.location import Location
from tockwork_server.home import Home

OWN = "http://127.0.0.1:8750"
OTHER = "https://hub.example/tockwork"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("TOCKWORK_HOME", str(tmp_path))
    (tmp_path / "token").write_text("\ufeffowner\r\n")
    with Home(tmp_path).advertise({"url": OWN}):
        yield tmp_path


@pytest.mark.parametrize(
    ("env", "given", "found"),
    [
        ({}, {}, (OWN, "owner")),
        ({"URL": "", "TOKEN": ""}, {}, (OWN, "owner")),
        ({"TOKEN": "job"}, {}, (OWN, "job")),
        ({"URL": f"{OWN}/"}, {}, (OWN, "owner")),
        ({"URL": "http://localhost:8750"}, {}, (OWN, "owner")),
        ({"URL": OTHER, "TOKEN": "far\n"}, {}, (OTHER, "far")),
        ({"URL": OTHER, "TOKEN": "far"}, {"token": "mine"}, (OTHER, "mine")),
        ({"URL": OTHER, "TOKEN": "far"}, {"url": OWN}, (OWN, "owner")),
        ({"TOKEN": "far"}, {"url": OTHER}, (OTHER, "far")),
    ],
)
def test_arguments_beat_the_environment_which_beats_the_folder(
    home, monkeypatch, env, given, found
):
    for name, value in env.items():
        monkeypatch.setenv(f"TOCKWORK_{name}", value)
    assert Location(**given).find() == found


def test_a_given_home_sets_the_environment_aside(home, monkeypatch):
    for name, value in {"HOME": "elsewhere", "URL": OTHER, "TOKEN": "far"}.items():
        monkeypatch.setenv(f"TOCKWORK_{name}", value)
    assert Location(home).find() == (OWN, "owner")


@pytest.mark.parametrize("url", [OTHER, "http://127.0.0.1:8751", f"{OWN}/other"])
def test_the_folders_token_goes_to_no_other_url(home, monkeypatch, url):
    monkeypatch.setenv("TOCKWORK_URL", url)
    with pytest.raises(Forbidden, match="Set TOCKWORK_TOKEN"):
        Location().find()


def test_the_address_of_a_dead_hub_is_not_trusted(tmp_path):
    (tmp_path / "token").write_text("owner")
    Home(tmp_path).advertise({"url": OWN}).close()
    with pytest.raises(NoHub):
        Location(tmp_path).find()
    with pytest.raises(Forbidden):
        Location(tmp_path, url=OWN).find()


@pytest.mark.parametrize(
    "given",
    [
        {"url": "localhost:8750"},
        {"url": "http://"},
        {"url": "http://hub.example:port"},
        {"url": "http://me:secret@hub.example"},
        {"url": "http://hub.example/a b"},
        {"url": ""},
        {"token": "two\nlines"},
        {"token": ""},
        {"home": ""},
    ],
)
def test_a_mistyped_setting_is_refused_by_name(given):
    with pytest.raises(Invalid) as refused:
        Location(**given)
    assert [refused.value.field] == list(given)
