"""Files that only their owner may read."""

import os
import tempfile
from pathlib import Path

from stillyou.errors import StillYouError


def write_privately(path: Path, content: bytes) -> None:
    """With mode 0600, whole or not at all, and on the disk before this returns."""
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise StillYouError(f"cannot write {path}: it must be a file in a folder that exists")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.touch(0o600)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise StillYouError(f"cannot write {path}: {error.strerror}") from None
    if os.name == "posix":
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
