"""Every job gets the login profile, which is not read anew for each."""

import os
import signal
from pathlib import Path

import pytest

from tests.support.waiting import until
from tests.support.workflows import Workflow, source

PROFILE = """\
echo welcome; echo read >> ~/reads; cd /; set -u
export FROM_PROFILE='two
lines $HOME' PATH=/opt/mine:$PATH
unset UNWANTED
shopt -s extglob
module() { case $1 in @(load|add)) echo "loaded $2";; esac; }
umask 027; ulimit -Sn 321
"""
SHOW = 'echo "$FROM_PROFILE" ${UNWANTED:-gone} $(umask) $(ulimit -n) && module load x && echo $PATH'


async def test_each_job_has_the_profile_and_a_change_of_it(user_home, start_hub, monkeypatch):
    monkeypatch.setenv("UNWANTED", "here")
    (profile := user_home / ".bash_profile").write_text(PROFILE)
    flow = await Workflow(await start_hub()).start("a => b", f"[[root]]; script = {SHOW}")
    assert await flow.outcome() == "completed"
    for id in ("1/a", "1/b"):
        *lines, path = (await flow.printed(id)).splitlines()
        assert lines == ["two", "lines $HOME gone 0027 321", "loaded x"]
        assert f":/opt/mine:{os.environ['PATH']}" in path
    assert (user_home / "reads").read_text() == "read\n"
    profile.write_text(PROFILE.replace("two", "other"))
    await flow.trigger("1/a")
    await flow.outcome()
    assert (await flow.printed("1/a")).startswith("other")


@pytest.mark.parametrize("profile", ["exit", "exec sh"])
async def test_a_profile_that_ends_the_shell_fails_the_job(user_home, live, profile):
    (user_home / ".profile").write_text(profile)
    flow = await Workflow(live).start("a")
    assert await flow.outcome() == "stalled"
    assert "login profile ends the shell" in await flow.printed("1/a")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_the_profiles_secrets_stay_out_of_the_base_folder_and_go_with_the_hub(
    user_home, serve, ending
):
    (user_home / ".profile").write_text("export PASSWORD=open-sesame")
    hub = serve()
    hub.client.workflow.put(name="flow", source=source("a", "[[a]]; script = echo $TOCKWORK_LOGIN"))
    folder = hub.home / hub.client.workflow.play(name="flow")["folder"]
    assert hub.client.workflow.wait(name="flow")["state"] == "completed"
    cache = Path((folder / "log/job/1/a/01/job.out").read_text().strip())
    assert "open-sesame" in cache.read_text()
    assert not cache.is_relative_to(hub.home)
    assert cache.parent.stat().st_mode & 0o777 == 0o700
    hub.process.send(ending)
    until(lambda: not cache.parent.exists())
