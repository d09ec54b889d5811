import getpass
import importlib
import json
import re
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
    assert ("zone" in first, second["zone"], second["rule"]) == (False, "Asia/Tokyo", "5 4 * * SUN")
    assert ("cwd" in first["args"], second["args"]["cwd"]) == (False, "/srv")
    assert [each.get("notify") for each in table.schedules] == [["ops"], [], ["ops"]]
    assert [each.get("notify_on") for each in table.schedules] == ["output", None, "output"]
    assert (third["while_busy"], third["missed"]) == ("parallel", "none")
    zone, mail = table.remarks
    assert (zone[:15], "Debian" in zone, mail[:13]) == ("tab:2: CRON_TZ:", True, "tab:8: MAILTO")


def test_an_empty_mailto_tells_nobody():
    before, after = read('@daily a\nMAILTO=""\n@daily b').schedules
    assert ("notify" in before, after["notify"]) == (False, [])


@pytest.mark.parametrize(
    ("command", "program"),
    [
        ("mysqldump -pSECRET db", "mysqldump"),
        ("/usr/bin/curl https://ann:SECRET@host/", "curl"),
        ("A=SECRET B='x SECRET' C=\"x SECRET\" $HOME/bin/backup.sh>log", "backup.sh"),
        ("cd /srv/SECRET && ./run", "run"),
        ("A=$(echo SECRET) run", "job"),
        (r"A=x\ SECRET run", "job"),
        ("A=x/SECRET", "job"),
        ("cat%SECRET", "cat"),
    ],
)
def test_a_name_holds_the_program_and_no_argument(command, program):
    [schedule] = read(f"@daily {command}").schedules
    assert re.fullmatch(rf"cron: {program} [0-9a-f]{{10}}", schedule["name"])


def test_each_line_has_a_name_of_its_own_wherever_it_stands():
    def names(*lines):
        return [each["name"] for each in read("\n".join(lines)).schedules]

    long = "backup " + "x" * 300
    lines = [f"0 1 * * * {long} a", f"0 1 * * * {long} b", f"0 2 * * * {long} a", "@daily cat%a"]
    alone = [name for line in [*lines, "@daily cat%b"] for name in names(line)]
    assert len(set(alone)) == 5
    assert names("A=1", *reversed(lines)) == alone[3::-1]
    assert names(lines[0], lines[0].replace("0 1", "0\t1")) == [alone[0], f"{alone[0]} #2"]


@pytest.mark.parametrize("line", ["-0 5 * * * {}echo hi", "0 5 * * * {}-n\techo hi"])
def test_cronies_marks_are_no_part_of_the_command(line):
    plain = read("0 5 * * * echo hi").schedules
    if "-n" in line:
        del plain[0]["notify_on"]
    assert read(line.format("")).schedules == plain
    assert read(line.format("ann "), system=True).schedules == plain


def test_a_random_range_becomes_one_of_its_values_and_stays_so():
    text = "\n".join(f"~ 2~4,20 ~3 nov~ mon~tue job {number}" for number in range(200))
    table = read(text)
    fields = list(map(set, zip(*(each["rule"].split() for each in table.schedules), strict=True)))
    assert 50 < len(fields[0]) <= 60
    assert fields[1:] == [{"2,20", "3,20", "4,20"}, {"1", "2", "3"}, {"11", "12"}, {"1", "2"}]
    assert read(text).schedules == table.schedules
    assert repr(table.schedules[0]["rule"]) in table.remarks[0]


def test_random_delay_becomes_jitter():
    table = read("@daily a\nRANDOM_DELAY=10\n@daily b\nRANDOM_DELAY=0\n@daily c")
    assert [each.get("jitter") for each in table.schedules] == [None, 600, None]


def test_a_line_that_cannot_carry_over_is_named():
    text = "@reboot ann a\n@daily bob b\n0 0 31 2 * ann c\n@daily ann\n"
    text += "9~3 * * * * ann d\nRANDOM_DELAY=soon\n@daily ann -x d\n@daily ann e"
    table = read(text, system=True)
    assert [each["name"][:8] for each in table.schedules] == ["cron: e "]
    reasons = ["boot", "runs as 'bob'", "never", "no command", "backwards", "minutes", "option"]
    for number, (line, reason) in enumerate(zip(table.left_out, reasons, strict=True), 1):
        assert line.place == f"tab:{number}"
        assert reason in line.reason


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
    assert "<stdin>:2 is left out. No rule" in json.loads(done.stdout)["description"]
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
