"""Write docs/tasks.md and the Python client's types from the task schemas."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import tockwork_schemas
from generation import client_types, reference
from generation.shapes import Tasks

ROOT = Path(__file__).resolve().parent.parent
CLIENT = ROOT / "clients/tockwork"


def generate(tasks: Tasks) -> dict[Path, str]:
    code = _formatted(client_types.modules(tasks))
    files = {CLIENT / name: text for name, text in code.items()}
    return files | {ROOT / "docs/tasks.md": reference.page(tasks)}


def _formatted(modules: dict[str, str]) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in modules.items():
            Path(scratch, name).parent.mkdir(exist_ok=True)
            Path(scratch, name).write_text(text, "utf-8")
        options = ["--quiet", "--no-cache", "--config", str(ROOT / "pyproject.toml")]
        subprocess.run([sys.executable, "-m", "ruff", "format", *options, scratch], check=True)
        return {name: Path(scratch, name).read_text("utf-8") for name in modules}


def _stale(files: dict[Path, str]) -> list[Path]:
    present = {
        *CLIENT.glob("results/*.py*"),
        *CLIENT.glob("stubs/*.py*"),
        *filter(Path.exists, files),
    }
    fresh = {path for path in present if path.read_text("utf-8") == files.get(path)}
    return sorted((present | set(files)) - fresh)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only fail if a file is out of date")
    only_check = parser.parse_args().check
    names = tockwork_schemas.task_names()
    files = generate(
        {name: tockwork_schemas.load(tockwork_schemas.TASKS / f"{name}.json") for name in names}
    )
    stale = _stale(files)
    if stale and only_check:
        listed = ", ".join(str(path.relative_to(ROOT)) for path in stale)
        sys.exit(f"Out of date: {listed}. Run scripts/generate.py.")
    for path in stale:
        if path in files:
            path.parent.mkdir(exist_ok=True)
            path.write_text(files[path], "utf-8")
        else:
            path.unlink()


if __name__ == "__main__":
    main()
