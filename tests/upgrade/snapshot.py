"""A stopped Hub's store and base folder as text, which can be laid out again anywhere."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psycopg

STORED = Path(__file__).with_name("stored")


def folder_of(release, database):
    return STORED / release / ("postgresql" if database else "sqlite")


def save(folder, home, database, *, now):
    """`now` is the time at which the snapshot was taken."""
    paths = sorted(path for path in home.rglob("*") if _is_kept(path))
    entries = {str(path.relative_to(home)): _entry(path) for path in paths}
    texts = {
        "dump.sql": _dump_postgresql(database) if database else _dump_sqlite(home),
        "home.json": json.dumps({"now": now, "entries": entries}, indent=1),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        for placeholder, value in _local_values(home, database).items():
            text = text.replace(value, placeholder)
        (folder / name).write_text(text + "\n")


def lay_out(folder, home, database):
    """Make it as if the Hub had always run in `home`. Return the time of the snapshot."""
    home.mkdir(mode=0o700)
    marker = json.loads((folder / "home.json").read_text())["entries"]["marker"]
    _make(home / "marker", marker)  # first, since the store names the folder by this file's inode

    def read(name):
        text = (folder / name).read_text()
        for placeholder, value in _local_values(home, database).items():
            text = text.replace(placeholder, value)
        return text

    stored = json.loads(read("home.json"))
    for name, entry in stored["entries"].items():
        _make(home / name, entry)
    if database:
        with psycopg.connect(database) as connection:
            connection.execute(read("dump.sql"))
    else:
        with closing(sqlite3.connect(home / "tockwork.db")) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.executescript(read("dump.sql"))
    return stored["now"]


def _local_values(home, database):
    marker = home / "marker"
    return {
        "@HOME@": str(home),
        "@PYTHON@": sys.executable,
        "@FOLDER_ID@": f"{marker.read_text().strip()}.{marker.stat().st_ino}",
    } | ({"@DATABASE@": database} if database else {})


def _is_kept(path):
    return not (path.name.startswith("tockwork.db") or "__pycache__" in path.parts)


def _entry(path):
    if path.is_symlink():
        return {"link": str(path.readlink())}
    if path.is_dir():
        return {}
    stat = path.stat()
    return {"text": path.read_text(), "mode": f"{stat.st_mode & 0o777:o}", "time": stat.st_mtime}


def _make(path, entry):
    if "link" in entry:
        path.symlink_to(entry["link"])
    elif "text" in entry:
        path.write_text(entry["text"])
        path.chmod(int(entry["mode"], 8))
        os.utime(path, (entry["time"], entry["time"]))
    else:
        path.mkdir()


def _dump_sqlite(home):
    with closing(sqlite3.connect(home / "tockwork.db")) as connection:
        return "\n".join(connection.iterdump())


def _dump_postgresql(database):
    command = ["pg_dump", "--inserts", "--no-owner", "--no-privileges", database]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    return "\n".join(line for line in lines if line and not line.startswith(("--", "\\", "SET ")))
