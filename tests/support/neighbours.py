"""Keeps the Hubs of one pytest process from ending the jobs of another's.

A Hub finds an attempt's processes by the job's id and the time of its claim. Tests that stop their
clocks at the same moment have both in common.
"""

import os
from contextlib import suppress

import psutil

from tockwork_server.runners.process_tree import _Snapshot

OWNER = "TESTS_PID"


def overlook_their_processes():
    os.environ[OWNER] = own = str(os.getpid())
    add = _Snapshot._add

    def add_unless_theirs(snapshot, process, session):
        with suppress(psutil.AccessDenied):
            if process.environ().get(OWNER, own) != own:
                return
        add(snapshot, process, session)

    _Snapshot._add = add_unless_theirs
