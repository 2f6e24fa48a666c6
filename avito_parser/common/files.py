import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from avito_parser.common.errors import OperatorError


def open_private(path: Path) -> IO[bytes]:
    return open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600))


@contextmanager
def writing_whole(path: Path, private: bool = False) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is complete. "-" is standard output."""
    if str(path) in ("-", "/dev/stdout"):
        yield sys.stdout.buffer
        return
    is_device = path.exists() and not path.is_file()
    # Named by the thread, since the web server may write one file for two downloads at once.
    draft = path if is_device else path.with_name(f".{path.name}.{threading.get_native_id()}")
    try:
        with open_private(draft) if private else draft.open("wb") as file:
            yield file
        if not is_device:
            draft.replace(path)
    except OSError as error:
        raise OperatorError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if not is_device and draft.exists():
            draft.unlink()
