"""A job that leaves login1 in mid-submit, for a login2 that does not see its folder."""

import shlex

from tockwork_server.runners.transport import host

_OWN_SPOOL = 'mkdir -p ~/.local/state && mount -t tmpfs none ~/.local/state && eval "$0"'


def lose_login1_once_it_has_a_folder(far, monkeypatch):
    argv, run = host.Address.argv, host.Host.run

    def with_own_spool(self):
        *ssh, bash = argv(self)
        apart = shlex.join(["unshare", "-m", "bash", "-c", _OWN_SPOOL, bash])
        return [*ssh, apart if self.name == "login2" else bash]

    async def lose_the_answer(self, script):
        answer = await run(self, script)
        if self.name == "login1" and "TOCKWORK_JOB_ID" in script:
            far.down("login1")
            raise host.Unreachable("The line was cut.")
        return answer

    monkeypatch.setattr(host.Address, "argv", with_own_spool)
    monkeypatch.setattr(host.Host, "run", lose_the_answer)
