import os
import pty
import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone

import pytest

from tests.support.processes import TOCKWORK
from tests.support.waiting import until
from tockwork import Invalid
from tockwork_cli.job_arguments import job_arguments

AUDIT = """
[job_types.audit]
description = "Audit the trove."
argv = ["true"]
[job_types.audit.args]
type = "object"
properties.depth.type = "integer"
properties.tag.type = "string"
properties.mode.enum = [1, "2"]
properties.any = {}
"""


def shell(hub, script, **options):
    return hub.client.job.submit(command="shell", args={"script": script}, **options)["id"]


def on_a_terminal(hub, *args, once=None, then=None):
    """What the command writes to a terminal. `then` is called when `once` has appeared."""
    ours, theirs = pty.openpty()
    pid = os.posix_spawn(
        TOCKWORK,
        [TOCKWORK, *map(str, args), "--home", hub.home],
        os.environ | {"TERM": "xterm", "COLUMNS": "200"},
        file_actions=[(os.POSIX_SPAWN_DUP2, theirs, 1), (os.POSIX_SPAWN_DUP2, theirs, 2)],
    )
    os.close(theirs)
    seen = b""
    with os.fdopen(ours, "rb", 0) as terminal, suppress(OSError):
        while chunk := terminal.read(4096):
            seen += chunk
            if once and once.encode() in seen:
                once = None
                then()
    os.waitpid(pid, 0)
    return seen.decode()


def test_submit_and_wait_exits_as_the_job_ended(served):
    done = served.cli("job", "submit", "shell", "script=a=1; echo $a", "--wait")
    assert re.fullmatch(r"Job \d+: succeeded\.\n", done.stdout)
    assert done.stderr == ""

    options = ["--retries", 1, "--retry-delay", 0, "--queue", "night", "--wait"]
    failed = served.cli.json("job", "submit", "shell", "script=exit 3", *options, status=1)
    assert (failed["exit_code"], failed["attempt"], failed["queue"]) == (3, 2, "night")
    shown = served.cli("job", "show", failed["id"]).stdout
    assert re.search(r"^Exit code +3$", shown, re.MULTILINE)
    assert re.findall(r"^(\d) +failed", shown, re.MULTILINE) == ["1", "2"]


def test_a_typed_value_is_text_unless_the_job_type_takes_none(served, capsys):
    (served.home / "draft").write_text(AUDIT)
    (served.home / "draft").replace(served.home / "tockwork.toml")
    typed = job_arguments(served.client, "audit", ["depth=3", "tag=007", "mode=1"], None)
    assert typed == {"depth": 3, "tag": "007", "mode": 1}
    assert job_arguments(served.client, "noop", ["a=1"], '{"b": 1}') == {"a": "1", "b": 1}
    assert job_arguments(served.client, "audit", ["any=word"], None) == {"any": "word"}
    assert capsys.readouterr().err == ""
    assert job_arguments(served.client, "audit", ["any=1"], None) == {"any": "1"}
    assert "any=1 is sent as text" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("pairs", "cause"), [(["ls"], "KEY=VALUE"), (["=1"], "KEY=VALUE"), (["a=1", "a=2"], "twice")]
)
def test_a_mistyped_argument_is_refused(served, pairs, cause):
    with pytest.raises(Invalid, match=cause):
        job_arguments(served.client, "noop", pairs, None)


def test_a_job_without_a_worker_is_explained_cancelled_and_retried(served):
    submitted = served.cli("job", "submit", "shel")
    assert submitted.stderr.startswith("Warning:")
    id = re.fullmatch(r"Job (\d+): queued\.\n", submitted.stdout)[1]
    assert "'shell'" in served.cli("job", "why", id).stdout
    assert served.cli.json("job", "wait", id, "--timeout", 0.05, status=1)["state"] == "queued"
    assert served.cli("job", "cancel", id).stdout.startswith(f"Job {id}: cancelled.")
    assert served.cli.json("job", "retry", id)["state"] == "queued"
    assert re.search(r"^shell +built-in +admin ", served.cli("job", "types").stdout, re.MULTILINE)


def test_a_list_runs_over_pages_and_says_when_it_is_cut(served):
    ids = served.client.job.submit_many(jobs=[{"command": "many"}] * 1003)["ids"]
    everything = served.cli.json("job", "list", "--command", "many", "--limit", 0)
    assert [job["id"] for job in everything["items"]] == ids[::-1]

    cut = served.cli("job", "list", "--command", "many", "--state", "QUEUED", "--limit", 1001)
    assert len(cut.stdout.splitlines()) == 1 + 1001
    assert "--limit 0" in cut.stderr


def test_a_list_is_narrowed_by_node_origin_and_owner(served):
    def listed(*filters):
        return [job["id"] for job in served.cli.json("job", "list", *filters)["items"]]

    away = served.client.job.submit(command="noop", node="away")["id"]
    served.client.workflow.put(name="mine", definition={"graph": "a", "tasks": {"a": {}}})
    served.client.workflow.play(name="mine")
    [task] = served.client.workflow.tasks(name="mine")["items"]
    assert listed("--node", "away") == [away]
    assert listed("--origin", "workflow", "--owner", "mine") == [task["job"]]


def test_a_table_has_local_times_and_text_as_it_was_typed(served):
    queue = "[bold]夜[/bold]"
    job = served.client.job.wait(id=shell(served, "true", queue=queue))
    local = datetime.fromisoformat(job["ended"]).astimezone(timezone(timedelta(hours=9)))
    table = served.cli("job", "list", "--queue", queue, env={"TZ": "JST-9"}).stdout
    heading, row = table.splitlines()
    assert queue in row
    assert row.endswith(f"{local:%Y-%m-%d %H:%M:%S}")
    assert heading.index("FROM") == row.index("admin") + 1  # 夜 is two cells wide


def test_a_long_log_is_printed_whole_and_unchanged_into_a_pipe(served):
    id = shell(served, r"printf '\033[31m'; seq 300000")
    served.client.job.wait(id=id)
    expected = "\x1b[31m" + "".join(f"{n}\n" for n in range(1, 300001))
    assert served.cli("job", "log", id).stdout == expected
    assert served.cli("job", "log", id, "--tail", 2).stdout == "299999\n300000\n"


def test_a_log_sends_no_escape_to_a_terminal(served):
    id = shell(served, r"printf '\033[31mred\033]0;title\007\n'")
    served.client.job.wait(id=id)
    assert on_a_terminal(served, "job", "log", id) == "red\\x1b]0;title\\x07\r\n"


def test_following_a_log_goes_on_through_a_retry(served, gate, tmp_path):
    script = (
        f"echo in; {gate.wait}; echo out; mkdir {tmp_path}/tried 2>/dev/null && exit 1; echo end"
    )
    id = shell(served, script, retries=1, retry_delay=0)
    following = served.cli.start("job", "log", id, "--follow")
    following.printed("in\n")
    gate.open()
    assert following.wait() == 0
    assert following.output == f"in\nout\nAttempt 2:\nin\nout\nend\nJob {id} ended: succeeded.\n"


def test_a_wait_on_a_terminal_shows_why_the_job_is_held(served, gate):
    assert served.cli.json("queue", "put", "[red]one", 1)["limit"] == 1
    first = shell(served, gate.wait, queue="[red]one")
    until(lambda: served.client.job.get(id=first)["state"] == "running")
    id = shell(served, "true", queue="[red]one")
    assert re.search(
        r"^\[red\]one +1 +none +1 +1$", served.cli("queue", "list").stdout, re.MULTILINE
    )

    seen = on_a_terminal(served, "job", "wait", id, once="[red]one", then=gate.open)
    assert f"Job {id}: queued." in seen
    assert seen.endswith(f"Job {id}: succeeded.\r\n")


def test_a_followed_log_outlasts_the_death_of_the_hub(serve, gate):
    hub = serve()
    id = shell(hub, f"echo before; {gate.wait}; echo after")
    following = hub.cli.start("job", "log", id, "-f")
    following.printed("before\n")
    hub.kill()
    following.printed("Waiting for it to come back")
    gate.open()
    hub.start()

    assert following.wait() == 0
    assert following.output.count("before\n") == 1
    assert following.output.endswith(f"after\nJob {id} ended: succeeded.\n")
    assert hub.client.job.get(id=id)["exit_code"] == 0


def test_cancelling_an_ended_job_does_not_read_as_a_success(served):
    id = served.client.job.submit(command="noop")["id"]
    served.client.job.wait(id=id)
    assert "nothing was cancelled" in served.cli("job", "cancel", id).stdout
