import getpass
import importlib
import json
import subprocess

import pytest
from click.testing import CliRunner

from tockwork_cli.plans.crontab import Crontab
from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.environment import user_name


def read(text, *, system=False, notify=()):
    table = Crontab("tab", "ann", system, list(notify))
    table.read(text)
    return table


def output_of(text):
    args = read(text).schedules[0]["args"]
    command = ["/bin/bash", "-c", args["script"]]
    return subprocess.run(
        command, env=args["env"], capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.parametrize(
    ("text", "output"),
    [
        ('* * * * * echo "$0 $LOGNAME $PATH"', "/bin/sh ann /usr/bin:/bin\n"),
        ("SHELL=/bin/bash\n* * * * * echo ${BASH_VERSION:+bash}", "bash\n"),
        ("PATH=/opt/x\n* * * * * echo $PATH", "/opt/x\n"),
        ('A = \' a \'\nB="$A"\nC=x # y  \nD=\n@daily echo "$A|$B|$C|$D"', " a |$A|x # y|\n"),
        (r"* * * * * echo 100\% # a comment", "100%\n"),
        (r"* * * * * printf '\%s\n' 'a\\b'", "a\\b\n"),
        (r"0 22 * * 1-5	cat%Joe,%%it's 5\% \n%", "Joe,\n\nit's 5% \\n\n"),
        ("* * * * * cat%one", "one\n"),
        ("* * * * * A=1 printenv A", "1\n"),
    ],
)
def test_a_command_gets_what_cron_would_give_it(text, output):
    assert output_of(text) == output


def test_a_setting_holds_for_the_lines_below_it():
    text = "@daily a\nCRON_TZ=Asia/Tokyo\nHOME=/srv\nMAILTO=''\n\n"
    text += "  # note\n5  4 * * SUN a\nMAILTO=x\n@daily b"
    table = read(text, notify=["ops"])
    first, second, third = table.schedules
    assert (first["name"], second["name"]) == ("cron: a", "cron: a #2")
    assert ("zone" in first, second["zone"], second["rule"]) == (False, "Asia/Tokyo", "5 4 * * SUN")
    assert ("cwd" in first["args"], second["args"]["cwd"]) == (False, "/srv")
    assert [each.get("notify") for each in table.schedules] == [["ops"], None, ["ops"]]
    assert (third["while_busy"], third["missed"]) == ("parallel", "none")
    assert table.remarks[0].startswith("tab:8: MAILTO")


def test_a_line_that_cannot_carry_over_is_named():
    text = "@reboot ann a\n@daily bob b\n0 0 31 2 * ann c\n@daily ann\n@daily ann e"
    table = read(text, system=True)
    assert [each["name"] for each in table.schedules] == ["cron: e"]
    reasons = ["boot", "runs as 'bob'", "never", "no command"]
    for number, (line, reason) in enumerate(zip(table.left_out, reasons, strict=True), 1):
        assert line.startswith(f"tab:{number}: ")
        assert reason in line


def test_a_file_that_is_no_crontab_is_refused():
    with pytest.raises(Invalid, match=r"tab:2: .* neither NAME=VALUE"):
        read("@daily a\n* * * b")
    with pytest.raises(Invalid, match="holds no job"):
        read("# nothing\n")


def test_blanks_after_a_command_change_nothing():
    assert read("@daily a \t").schedules == read("@daily a").schedules


def test_an_imported_crontab_runs(served, tmp_path):
    text = f"\ufeffHOME={tmp_path}\r\n@reboot ann a\r\n@yearly ann pwd; echo '${{a.b}}' 5\\%\r\n"
    done = served.cli("import", "crontab", "-", "--user", "ann", input=text)
    assert "system form" in done.stderr
    assert "<stdin>:2: '@reboot ann a' is left out" in done.stderr
    assert "@reboot" in json.loads(done.stdout)["description"]
    [put] = served.cli.json("run", "-", input=done.stdout)["steps"]
    job = served.client.call("clockwork.fire", name=put["result"]["name"])["job"]
    served.client.call("job.wait", id=job)
    assert served.client.call("job.log", id=job)["text"] == f"{tmp_path}\n${{a.b}} 5%\n"


def test_a_user_with_no_name_can_import(monkeypatch):
    def nameless():
        raise KeyError("getpwuid(): uid not found")

    monkeypatch.setattr(getpass, "getuser", nameless)
    user_name.cache_clear()
    command = importlib.import_module("tockwork_cli.commands.import").command
    try:
        done = CliRunner().invoke(command, ["crontab", "-"], input="0 2 * * * true\n")
    finally:
        user_name.cache_clear()
    assert [step["args"]["rule"] for step in json.loads(done.stdout)["steps"]] == ["0 2 * * *"]
