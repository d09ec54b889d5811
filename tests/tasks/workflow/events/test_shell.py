"""A value stays text wherever it stands in a handler, as a real bash shows."""

import subprocess

import pytest

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.events import shell, templates

VALUE = 'it\'s "a"  $(touch ran) `touch ran` $HOME * \\n \\\nEND\n; touch ran # %(event)s'


def printed(template, folder, **values):
    command, env = shell.command(template, {"m": VALUE, **values})
    env["PATH"] = "/usr/bin:/bin"
    done = subprocess.run(["bash", "-c", command], env=env, cwd=folder, capture_output=True)
    assert (done.stderr, list(folder.iterdir())) == (b"", [])
    return done.stdout.decode()


@pytest.mark.parametrize(
    "template",
    [
        "printf '<%s>' %(m)s",
        "printf '<%%s>' %(m)",
        'printf %s "<%(m)s>"',
        "printf %s '<%(m)s>'",
        "printf %s $'\\x3c%(m)s\\x3e'",
        "printf %s \\<%(m)s\\>",
        ": \"it's\" \\' '\\'; printf '<%s>' %(m)s",
        "# it's\nprintf '<%s>' %(m)s",
        "printf %s \"$(printf '<%s>' %(m)s)\"",
        "printf %s \"$( (:); printf %s '<%(m)s')>\"",
        "printf %s \"`printf '<%s>' %(m)s`\"",
        ": $((1 << (2))); printf '<%s>' \"${unset:-%(m)s}\"",
        "cat <<< '<%(m)s>'",
        "cat <<END\n<%(m)s>\nEND",
        "cat <<END\n$(printf '<%s>' %(m)s)\nEND",
        "cat <<-'END'\n\t<%(m)s>\n\tEND",
        ": <<END\nit's\nEND\nprintf '<%s>' %(m)s",
        "sh -c 'printf \"<%s>\" %(m)s'",
        "bash -ec \"printf %s '<%(m)s>'\"",
        'bash -c "printf %s \\"<%(m)s>\\""',
        "eval 'printf %s \"<%(m)s>\"'",
    ],
)
def test_a_value_arrives_as_it_is(template, tmp_path):
    assert printed(template, tmp_path).rstrip("\n") == f"<{VALUE}>"


def test_a_quoted_here_document_still_expands_nothing_else(tmp_path):
    template = "cat <<'END'\n$HOME `x` \\%(m)s\nEND"
    assert printed(template, tmp_path, m="a") == "$HOME `x` \\a\n"


def test_an_empty_value_is_still_an_argument(tmp_path):
    assert printed("printf '<%s>' %(m)s b", tmp_path, m="") == "<><b>"


def test_only_a_number_may_stand_in_arithmetic(tmp_path):
    assert printed("echo $((%(m)s + 1))", tmp_path, m="2") == "3\n"
    with pytest.raises(Invalid, match="not a number"):
        shell.command("echo $((%(m)s + 1))", {"m": "a[$(touch ran)]"})


def test_the_forms_of_a_field():
    text = templates.filled("%(n)02d %(h):%(n) %(h)down 5% %%(h)s", {"n": "7", "h": "box"})
    assert text == "07 box:7 boxdown 5% %(h)s"
