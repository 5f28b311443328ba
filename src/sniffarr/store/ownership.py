"""One `-api` at a time uses a SQLite database."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from sniffarr.errors import ConflictError
from sniffarr.store.location import create_private


def _lock_file(database: Path) -> BinaryIO:
    # A file of its own: closing any descriptor of the database would drop SQLite's locks on it.
    path = Path(f"{database.resolve()}.lock")
    create_private(path)
    return path.open("rb")


def _take(file: BinaryIO) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def owning(database: Path) -> Iterator[None]:
    with _lock_file(database) as file:
        if not _take(file):
            time.sleep(0.1)  # it may only have been `is_owned`
            if not _take(file):
                raise ConflictError(
                    f"another sniffarr -api is using {database}: stop it, or use PostgreSQL to run several"
                )
        yield


def is_owned(database: Path) -> bool:
    with _lock_file(database) as file:
        return not _take(file)
