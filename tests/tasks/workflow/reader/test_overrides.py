import pytest

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.reader.overrides import assignments_in, override_path, read_override


def read(assignment):
    ((path, setting),) = read_override(assignment).tree.walk()
    return path, setting.value


@pytest.mark.parametrize(
    ("assignment", "path", "value"),
    [
        ("[environment]ANSWER=42", ("environment", "ANSWER"), "42"),
        (" [environment] VERSE = the quick fox ", ("environment", "VERSE"), "the quick fox"),
        ("[environment]A='#1'", ("environment", "A"), "#1"),
        ("[environment]A=x#y", ("environment", "A"), "x#y"),
        ("script=echo ${#x} # c", ("script",), "echo ${#x} # c"),
        ("[environment]A=", ("environment", "A"), ""),
        ("[directives]--memory=2GB", ("directives", "--memory"), "2GB"),
        ("script=a=1\n[ $a = 1 ]", ("script",), "a=1\n[ $a = 1 ]"),
        ("execution retry delays=2*PT1S", ("execution retry delays",), (1, 1)),
        ("[job]execution time limit=PT1M", ("execution time limit",), 60),
    ],
)
def test_a_setting_is_put_and_cancelled_under_the_same_path(assignment, path, value):
    assert read(assignment) == (path, value)
    assert override_path(assignment.partition("=")[0]) == path
    assert override_path(assignment) == path


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("[enviroment]A=1", "Did you mean 'environment'"),
        ("platfrom=x", "Did you mean 'platform'"),
        ("[environment]A", "needs a value"),
        ("[environment]A;B=1", "cannot name an environment variable"),
        ("inherit=FAMILY", "cannot change inheritance"),
        ("execution time limit=soon", "ISO 8601"),
        ("[environment]", "is not a setting"),
        ("", "is not a setting"),
    ],
)
def test_a_bad_setting_is_refused(assignment, cause):
    with pytest.raises(Invalid, match=cause):
        read_override(assignment)


def test_cancelling_a_misspelt_setting_is_refused():
    with pytest.raises(Invalid, match="Did you mean 'environment'"):
        override_path("[enviroment]A")


def test_a_file_gives_assignments_that_keep_their_values():
    text = (
        'script = """\r\n  a # b\r\n  c\r\n"""\r\n[environment]\r\n  A = "#1" # first\r\nB = b # c'
    )
    assert [read(assignment) for assignment in assignments_in(text, "more.cylc")] == [
        (("script",), "a # b\nc"),
        (("environment", "A"), "#1"),
        (("environment", "B"), "b"),
    ]


def test_a_fault_in_a_file_gives_its_line():
    with pytest.raises(Invalid, match=r"more\.cylc, line 2: .*Did you mean 'script'"):
        assignments_in("\nscirpt = x", "more.cylc")
