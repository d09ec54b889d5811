"""A real PostgreSQL server on loopback, in a temporary folder."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.missing import missing


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Postgres:
    def __init__(self, *, fsync=False, parent=None, quiet=False):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        initdb = debian[-1] if debian else shutil.which("initdb")
        if initdb is None:
            missing("PostgreSQL's server")
        self._bin = Path(initdb).resolve().parent
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        self._fsync = "on" if fsync else "off"
        self._errors = subprocess.DEVNULL if quiet else None
        self._names = itertools.count(1)
        self.folder = Path(tempfile.mkdtemp(prefix="tockwork-pg-", dir=parent))
        self.port = free_port()
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync")
        self.start()

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -c fsync={self._fsync}"
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "--options", options)

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "stop", "--wait", "--mode", mode)

    def is_running(self):
        return (self.folder / "data/postmaster.pid").exists()

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def new_database(self):
        """The URL of an empty database."""
        server, name = f"postgresql://postgres@127.0.0.1:{self.port}", f"hub{next(self._names)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def dump(self, url, file):
        subprocess.run([self._bin / "pg_dump", "--format=custom", "-f", file, url], check=True)

    def restore(self, url, file):
        options = ["--clean", "--if-exists", "--single-transaction", "--dbname", url]
        subprocess.run([self._bin / "pg_restore", *options, file], check=True)

    def _run(self, program, *args):
        subprocess.run(
            [self._bin / program, *args, "--pgdata", self.folder / "data"],
            user=self._user,
            cwd=self.folder,
            env={"LC_ALL": "C"},
            stdout=subprocess.DEVNULL,
            stderr=self._errors,
            check=True,
        )
