"""A workflow's files, in memory. Every path is relative and stays inside the workflow's folder."""

import base64
import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tockwork_server.errors import Invalid, TooLarge, quoted
from tockwork_tasks.workflow.reader.tree import Place

FLOW_FILE = "flow.cylc"
MAX_BYTES = 64 * 2**20
MAX_FILES = 20_000


class BundleFile(NamedTuple):
    data: bytes
    executable: bool = False


@dataclass(frozen=True)
class Bundle:
    files: dict[str, BundleFile]

    @classmethod
    def from_arguments(
        cls, source: str | None, files: Iterable[Mapping[str, Any]] = ()
    ) -> "Bundle":
        """From `workflow.put`. A workflow that is defined in JSON has files but no source."""
        found = {} if source is None else {FLOW_FILE: BundleFile(_encoded(source, "source"))}
        size = sum(len(file.data) for file in found.values())
        for entry in files:
            path = _file_path(entry["path"])
            if path in found:
                raise Invalid(f"The file {quoted(path)} is given twice.", field="files")
            found[path] = BundleFile(_content(entry), entry.get("executable", False))
            size += len(found[path].data)
            check_size(len(found), size)
        check_size(len(found), size)
        _no_file_is_a_folder(found)
        return cls(found)

    def as_arguments(self) -> dict[str, Any]:
        """`source` and `files`, for `workflow.put`."""
        files = [_entry(path, file) for path, file in self.files.items() if path != FLOW_FILE]
        if FLOW_FILE not in self.files:
            return {"files": files}
        return {"source": self.text(FLOW_FILE), "files": files}

    def text(self, path: str) -> str:
        data = self.files[path].data
        try:
            return data.decode()
        except UnicodeDecodeError as error:
            place = Place(path, data.count(b"\n", 0, error.start) + 1)
            raise place.invalid("This is not UTF-8 text. Save the file as UTF-8.") from None

    def write(self, folder: Path) -> None:
        """Replaces files of the same name, and writes through no link that is in the folder."""
        for path, file in self.files.items():
            *parents, name = path.split("/")
            target = _made_folder(folder, parents) / name
            target.unlink(missing_ok=True)
            target.touch(0o755 if file.executable else 0o644)
            target.write_bytes(file.data)


def inner_path(path: str) -> str | None:
    """The plain spelling of a path, or None if it leads out of the workflow's folder."""
    plain = posixpath.normpath(path)
    return None if plain.partition("/")[0] in ("", ".", "..") else plain


def check_size(count: int, size: int) -> None:
    advice = "Keep data elsewhere, or name it in .cylcignore."
    if size > MAX_BYTES:
        raise TooLarge(f"The workflow's files exceed {MAX_BYTES >> 20} MiB. {advice}")
    if count > MAX_FILES:
        raise TooLarge(f"The workflow has more than {MAX_FILES:,} files. {advice}")


def _file_path(given: str) -> str:
    path = inner_path(given)
    if path is None or ".." in given.split("/"):
        raise Invalid(
            f"The path {quoted(given)} must be relative, and stay inside the workflow's folder.",
            field="files",
        )
    encoded = _encoded(path, "files")
    if b"\0" in encoded or len(encoded) > 512 or max(map(len, encoded.split(b"/"))) > 255:
        raise Invalid(f"The path {quoted(given)} is too long or holds a NUL.", field="files")
    return path


def _encoded(text: str, field: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise Invalid(f"{quoted(text)} is not valid Unicode.", field=field) from None


def _content(entry: Mapping[str, Any]) -> bytes:
    name = quoted(entry["path"])
    if ("text" in entry) == ("base64" in entry):
        raise Invalid(f"The file {name} needs either 'text' or 'base64'.", field="files")
    if "text" in entry:
        return _encoded(entry["text"], "files")
    try:
        return base64.b64decode("".join(entry["base64"].split()), validate=True)
    except ValueError:
        raise Invalid(f"The 'base64' of {name} is not base64.", field="files") from None


def _no_file_is_a_folder(files: dict[str, BundleFile]) -> None:
    for path in files:
        while path := path.rpartition("/")[0]:
            if path in files:
                raise Invalid(f"{quoted(path)} is both a file and a folder.", field="files")


def _entry(path: str, file: BundleFile) -> dict[str, Any]:
    try:
        content = {"text": file.data.decode()}
    except UnicodeDecodeError:
        content = {}
    # JSON spells a NUL with six characters.
    if not content or b"\0" in file.data:
        content = {"base64": base64.b64encode(file.data).decode()}
    return {"path": path, **content, "executable": file.executable}


def _made_folder(folder: Path, parents: list[str]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name in parents:
        folder /= name
        if folder.is_symlink() or folder.is_file():
            folder.unlink()
        folder.mkdir(exist_ok=True)
    return folder
