"""cylc cat-log"""

import os
import shutil
import sys
from optparse import Values
from pathlib import Path

from tockwork.errors import Invalid, NotFound
from tockwork.location import base_folder
from tockwork_cli.output import tell
from tockwork_cli.shim.calls import call, items, target_of
from tockwork_cli.shim.parser import Parser
from tockwork_server.errors import quoted

_JOB_FILES = {"j": "job", "o": "job.out", "e": "job.err", "s": "job.status"}
_JOB_FILES |= {"out": "job.out", "err": "job.err"}
_MODES = {"c": "cat", "p": "print", "d": "print-dir", "l": "list-dir", "t": "tail", "a": "cat"}
_MODES |= {"te": "tail-end", "auto": "cat"}


def cat_log(argv: list[str]) -> None:
    parser = Parser("cat-log", "WORKFLOW[//POINT/TASK[/SUBMIT]]")
    parser.add_option("-f", "--file", help="o, e, j, s or a file's name. By default job.out.")
    parser.add_option("-m", "--mode", choices=[*_MODES, *_MODES.values()], default="cat")
    parser.add_option("-s", "-t", "--submit-number", "--try-number", metavar="N")
    parser.add_option("--tail-lines", type="int", default=5000, metavar="N")
    parser.add_option("-o", "--force-remote", action="store_true")
    parser.add_option("--prepend-path", action="store_true", help="Begin with # HOST:PATH.")
    options, args = parser.parse_args(argv)
    options.mode = _MODES.get(options.mode, options.mode)
    name, parts = target_of(args)
    if len(parts) > 1:
        raise Invalid("Name one task at a time.")
    if parts:
        folder = _log_folder(name, parts[0], options.submit_number)
        _show(folder / _JOB_FILES.get(options.file or "o", options.file), options)
    elif options.file in ("c", "flow.cylc"):
        _show(_run_folder(name) / "flow.cylc", options)
    elif options.mode == "cat" and options.file in (None, "s", "scheduler/log"):
        for each in items("events", name):
            about = f"[{each['id']}] " if each["id"] else ""
            tell(f"{each['time']} {about}{each['event']}: {each['message']}")
    else:
        raise Invalid("A workflow's own log is no file. cylc cat-log WORKFLOW prints its events.")


def _run_folder(name: str) -> Path:
    folder = base_folder() / str(call("get", name)["folder"])
    if not folder.is_dir():
        raise NotFound("The run folder is not on this computer. Use tockwork workflow log.")
    return folder


def _log_folder(name: str, id: str, submit: str | None) -> Path:
    point, _, rest = id.partition("/")
    task, _, in_id = rest.partition("/")
    found = call("tasks", name, point=point, task=task or "*", limit=2)["items"]
    if len(found) != 1:
        raise NotFound(f"{quoted(id)} must stand for one task that has run, as POINT/TASK.")
    submit = in_id or submit or "NN"
    if submit != "NN" and not submit.isdecimal():
        raise Invalid(f"{quoted(submit)} is not a submit number, or NN.")
    number = found[0]["submits"] if submit == "NN" else int(submit)
    return _run_folder(name) / f"log/job/{found[0]['id']}/{number:02}"


def _show(path: Path, options: Values) -> None:
    try:
        if options.mode in ("print", "print-dir"):
            tell(str(path if options.mode == "print" else path.parent))
        elif options.mode == "list-dir":
            tell("\n".join(sorted(each.name for each in path.parent.iterdir())))
        elif options.mode == "cat":
            with path.open("rb") as file:
                _head(path, options)
                shutil.copyfileobj(file, sys.stdout.buffer)
        else:
            lines = "+1" if options.mode == "tail" else str(options.tail_lines)
            _head(path, options)
            os.execvp("tail", ["tail", "-n", lines, "-F", str(path)])
    except BrokenPipeError:
        raise SystemExit(1) from None
    except OSError as error:
        raise NotFound(f"{error.filename}: {error.strerror}.") from None


def _head(path: Path, options: Values) -> None:
    if options.prepend_path:
        tell(f"# localhost:{path}")
