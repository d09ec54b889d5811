"""Every job gets the login profile, which is not read anew for each."""

import os

import pytest

from tests.support.workflows import Workflow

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
