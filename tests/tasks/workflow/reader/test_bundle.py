import json
import os

import pytest

from tockwork_server.errors import Invalid, TooLarge
from tockwork_tasks.workflow.reader.bundle import MAX_BYTES, Bundle, BundleFile
from tockwork_tasks.workflow.reader.folder import read_folder


@pytest.fixture
def folder(tmp_path):
    return fill(tmp_path / "workflow", "flow.cylc")


def fill(folder, *names):
    Bundle({name: BundleFile(name.encode()) for name in names}).write(folder)
    return folder


def test_files_survive_the_way_to_the_hub_and_back_to_disk(tmp_path):
    bundle = Bundle(
        {
            "flow.cylc": BundleFile("\ufeff[meta]\r\n".encode()),
            "bin/go": BundleFile(b"#!/bin/sh\n", executable=True),
            "data/é.bin": BundleFile(bytes(range(256))),
            "empty": BundleFile(b""),
        }
    )
    Bundle.from_arguments(**json.loads(json.dumps(bundle.as_arguments()))).write(tmp_path)
    assert read_folder(tmp_path) == read_folder(tmp_path / "flow.cylc") == bundle


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([{"path": "../x", "text": ""}], "stay inside"),
        ([{"path": "a/../../x", "text": ""}], "stay inside"),
        ([{"path": "/x", "text": ""}], "stay inside"),
        ([{"path": "", "text": ""}], "stay inside"),
        ([{"path": "a\0", "text": ""}], "NUL"),
        ([{"path": "a" * 256, "text": ""}], "too long"),
        ([{"path": "./flow.cylc", "text": ""}], "twice"),
        ([{"path": "a/b", "text": ""}, {"path": "a", "text": ""}], "both a file and a folder"),
        ([{"path": "a"}], "either"),
        ([{"path": "a", "base64": "?"}], "not base64"),
        ([{"path": "a", "text": "\ud800"}], "Unicode"),
    ],
)
def test_bad_files_are_refused(files, cause):
    with pytest.raises(Invalid, match=cause):
        Bundle.from_arguments("", files)


def test_too_many_bytes_are_refused(folder):
    with pytest.raises(TooLarge, match="64 MiB"):
        Bundle.from_arguments("x", [{"path": "a", "text": "x" * MAX_BYTES}])
    os.truncate(folder / "flow.cylc", MAX_BYTES + 1)
    with pytest.raises(TooLarge, match="64 MiB"):
        read_folder(folder)


def test_writing_goes_through_no_link(tmp_path, folder):
    outside = fill(tmp_path / "outside", "kept")
    (folder / "bin").symlink_to(outside)
    (folder / "file").symlink_to(outside / "kept")
    fill(folder, "bin/kept", "file")
    assert (outside / "kept").read_text() == "kept"
    assert (folder / "bin/kept").read_text() == "bin/kept"


def test_version_control_and_ignored_files_are_left_out(folder):
    taken = ["flow.cylc", "a/top", "keep.nc", "b/cache", "a/d/x.tmp", "v3"]
    left_out = [".git/HEAD", "a/.svn/x", "top", "a/x.nc", "a/cache/x", "a/x.tmp", "v1", "c/d/e/z"]
    fill(folder, *taken, *left_out)
    os.mkfifo(folder / "pipe")
    patterns = "\ufeff# data\n\n/top\n+ keep.nc\n*.nc\ncache/\na/*.tmp\nv[0-2]\nc/**/z\n"
    (folder / ".cylcignore").write_text(patterns, newline="\r\n")
    assert sorted(read_folder(folder).files) == sorted(taken)


def test_links_inside_the_folder_are_followed(folder):
    fill(folder, "real/a")
    (folder / "alias").symlink_to("real")
    (folder / "dangling").symlink_to("nothing")
    files = read_folder(folder).files
    assert (sorted(files), files["alias/a"]) == (
        ["alias/a", "flow.cylc", "real/a"],
        BundleFile(b"real/a"),
    )


def test_links_that_lead_out_are_followed_and_named(folder, tmp_path):
    outside = fill(tmp_path / "common", "lib/a")
    (folder / "lib").symlink_to(outside / "lib")
    (folder / "gone").symlink_to(outside / "nothing")
    told = []
    assert read_folder(folder, told.append).files["lib/a"] == BundleFile(b"lib/a")
    assert told == [
        f"The link gone leads out of the folder, to {outside}/nothing. "
        "It is left out: nothing is there.",
        f"The link lib leads out of the folder, to {outside}/lib. It is taken as a copy.",
    ]


@pytest.mark.parametrize("target", ["..", "."])
def test_a_link_that_leads_in_a_circle_is_refused_unless_ignored(folder, target):
    (folder / "link").symlink_to(target)
    with pytest.raises(Invalid, match="a folder that holds it"):
        read_folder(folder)
    (folder / ".cylcignore").write_text("link")
    assert list(read_folder(folder).files) == ["flow.cylc"]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ([], "no folder"),
        (["readme"], "holds a flow.cylc"),
        (["suite.rc"], "Cylc 7"),
        (["flow.cylc", "share/data"], "kept for the run folder"),
    ],
)
def test_a_folder_that_cylc_would_not_install_is_refused(tmp_path, names, cause):
    with pytest.raises(Invalid, match=cause):
        read_folder(fill(tmp_path / "workflow", *names))


def test_text_that_is_not_utf_8_is_refused_at_its_line():
    with pytest.raises(Invalid, match=r"flow\.cylc, line 2: .*UTF-8"):
        Bundle({"flow.cylc": BundleFile("[meta]\ntitle = é".encode("latin-1"))}).as_arguments()
