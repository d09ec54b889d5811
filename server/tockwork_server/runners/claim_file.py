"""Taking an attempt's status file. Both the Hub and Python workers do, so this imports little."""

import fcntl
import os


def take(path: "os.PathLike[str] | str", *, create: bool = True) -> int | None:
    """The file, locked and open for appending; or None if the attempt has begun elsewhere."""
    fd = os.open(path, os.O_RDWR | os.O_APPEND | (os.O_CREAT if create else 0), 0o600)
    try:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not (found := os.pread(fd, 4096, 0)).strip():
            os.write(fd, b"\n")  # claims a disk block, so that a full disk cannot lose the status
            if os.lseek(fd, 0, os.SEEK_CUR) == len(found) + 1:  # else the Hub has just stopped it
                return fd
    except BlockingIOError:
        pass
    except OSError:
        os.close(fd)
        raise
    os.close(fd)
    return None


def is_locked(path: "os.PathLike[str] | str") -> bool:
    """Whether any process has a lock on the file."""
    try:
        with open(path, "rb", 0) as file:  # noqa: PTH123
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
