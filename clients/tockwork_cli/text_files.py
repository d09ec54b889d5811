"""Reading a text file that the command line names."""

import re
import sys
from contextlib import nullcontext
from pathlib import Path

from tockwork_server.errors import Invalid, TooLarge


def read_text(name: str, largest: int = 2**20) -> str:
    """The text of a file, or of standard input if the name is `-`, with plain line ends."""
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as stream:
            data = stream.read(largest + 1)
        if len(data) > largest:
            raise TooLarge(f"{label_of(name)} is larger than {largest // 2**20} MiB. Split it.")
        return re.sub(r"\r\n?", "\n", data.decode("utf-8-sig"))
    except OSError as error:
        raise Invalid(f"Cannot read {name}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Invalid(f"{label_of(name)}:{line}: This is not UTF-8. Save it as UTF-8.") from None


def label_of(name: str) -> str:
    return "<stdin>" if name == "-" else name
