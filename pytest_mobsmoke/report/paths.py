"""Where reports go: checked before the run, and written whole or not at all."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pytest_mobsmoke.core.drafts import draft_of
from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.phrases import Phrase, setting
from pytest_mobsmoke.runner.artifact_claims import PAGE_MARK

_SOURCES = (".ad", ".py", ".yaml", ".yml")
_JSON_START = re.compile(
    rb'\s*\{\s*"schema":\s*\d+,\s*"ok":\s*(?:true|false),(\s*"merged":\s*true)?'
)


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


def refuse_source_name(path: Path, option: str) -> None:
    """An option that takes a value swallows the flow after it, as in `--mob-json smoke/pay.ad`."""
    if path.suffix.lower() in _SOURCES:
        raise InvalidArgsError(
            Phrase(setting(option), f" names {path}, which would be a flow or a test"),
            hint="Give the report a name of its own, after an `=`.",
        )


def is_json_report(path: Path, *, merged: bool = False) -> bool:
    """Whether the file starts as every JSON report of ours does, or as a `merged` one does."""
    with path.open("rb") as file:
        start = _JSON_START.match(file.read(200))
    return bool(start and (start[1] or not merged))


def remove_stale_json(path: Path) -> None:
    """An earlier run's report could pass for that of this one, if this one is killed."""
    refuse_source_name(path, "json")
    if _is_stream(path) or not path.is_file():
        return
    try:
        if path.stat().st_size and not is_json_report(path):
            raise InvalidArgsError(
                Phrase(setting("json"), f" would replace {path}, which is not a mobsmoke report"),
                hint="Name another file, or delete that one.",
            )
        path.resolve().unlink(missing_ok=True)
    except OSError as error:
        raise InvalidArgsError(f"cannot replace {path}: {error.strerror}") from None


def refuse_other_page(path: Path) -> None:
    """Raise if writing a page there would replace a file that is not one of our pages."""
    if path.is_file() and not _is_stream(path):
        with path.open("rb") as file:
            start = file.read(1000)
        if start and PAGE_MARK.encode() not in start:
            raise InvalidArgsError(
                f"{path} is not a page that mobsmoke wrote, so it is not replaced",
                hint="Name another file, or delete that one.",
            )


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    """A reader sees the old file or the new one, never a part."""
    if _is_stream(path):
        descriptor = _own_output(path)
        with open(descriptor or path, "wb", closefd=not descriptor) as stream:
            stream.writelines(chunks)
        return
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    with draft_of(path, chunks) as draft:
        draft.replace(path)


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout, which must be written to and never replaced."""
    return path.is_char_device() or path.is_fifo() or bool(_own_output(path))


def _own_output(path: Path) -> int | None:
    """Under `>> ci.log`, /dev/stdout is an ordinary file, and opening it again would empty it."""
    named = [int(path.name)] if path.parent == Path("/dev/fd") and path.name.isdecimal() else []
    for descriptor in (*named, 1, 2):
        with suppress(OSError, OverflowError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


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
