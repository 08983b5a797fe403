"""Where reports go: checked before the run, and written whole or not at all."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from pytest_mobsmoke.core.errors import InvalidArgsError


def check_writable(path: Path, *, folder: bool) -> None:
    """Refuse a path that could not be written after the run. Leaves nothing behind."""
    try:
        problem = _problem(path, folder)
    except (OSError, ValueError) as error:
        problem = getattr(error, "strerror", None) or str(error)
    if problem:
        kind = "folder" if folder else "file"
        raise InvalidArgsError(
            f"cannot write to {path}: {problem}", hint=f"Name a {kind} that you can write to."
        )


def write_atomically(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, never a part."""
    if _is_stream(path):
        path.write_bytes(content)
        return
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not from `tempfile`, whose files only their owner can read.
    draft = path.with_name(f".mobsmoke-{os.urandom(6).hex()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout, which must be written to and never replaced."""
    return path.is_char_device() or path.is_fifo()


def _problem(path: Path, folder: bool) -> str:
    if not folder and _is_stream(path):
        return ""
    path = Path(os.path.realpath(path))
    if not folder and path.is_dir():
        return "it is a folder"
    home = path if folder else path.parent
    existing = next(parent for parent in (home, *home.parents) if parent.exists())
    if not existing.is_dir():
        return f"{existing} is not a folder"
    # Only trying tells: permission bits miss read-only mounts and names that are too long.
    with tempfile.TemporaryDirectory(prefix=".mobsmoke-", dir=existing) as trial:
        Path(trial, path.relative_to(existing)).mkdir(parents=True, exist_ok=True)
    return ""
