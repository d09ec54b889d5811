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
from tests.support.stores import make_tables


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
        self._made, self._template = [], None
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

    def new_database(self, like="template1"):
        """The URL of an empty database, or of a copy."""
        self._made.append(name := f"hub{next(self._names)}")
        self._execute(f"CREATE DATABASE {name} TEMPLATE {like}")
        return self._url(name)

    def new_store(self):
        """The URL of a database that has the Hub's tables, and no rows."""
        if self._template is None:
            make_tables(self.new_database())
            self._template = self._made.pop()
        return self.new_database(like=self._template)

    def drop_databases(self):
        """Soon after their use, most of their files have not reached the disk, and never will."""
        while self._made:
            self._execute(f"DROP DATABASE IF EXISTS {self._made.pop()} WITH (FORCE)")

    def dump(self, url, file):
        subprocess.run([self._bin / "pg_dump", "--format=custom", "-f", file, url], check=True)

    def restore(self, url, file):
        options = ["--clean", "--if-exists", "--single-transaction", "--dbname", url]
        subprocess.run([self._bin / "pg_restore", *options, file], check=True)

    def _url(self, name):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def _execute(self, sql):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(sql)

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
