"""Files that appear whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def draft_of(path: Path, chunks: Iterable[bytes], mode: int | None = None) -> Iterator[Path]:
    """A finished file beside `path`, for the caller to move or link into place.

    Without a `mode` the umask decides, whereas only their owner can read `tempfile`'s files.
    """
    draft = path.with_name(f".mobsmoke-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if mode is not None and hasattr(os, "fchmod"):
                os.fchmod(file.fileno(), mode)
            file.writelines(chunks)
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()
