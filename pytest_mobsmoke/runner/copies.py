"""Tells whether another host or job has the same flows and tests."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.core.text import counted
from pytest_mobsmoke.flows.flow import shown_path
from pytest_mobsmoke.runner.fleet import SelectedDevice
from pytest_mobsmoke.runner.news import News, Stop, run_failure


def digests(files: Iterable[Path], root: Path) -> dict[str, str]:
    """Each file's digest, by its path from the project's folder."""
    return {shown_path(file, root): _digest(file) for file in sorted(set(files))}


def digest_of_all(files: Iterable[Path], settings: Settings) -> str:
    """One digest of these files, their conftest files, `mob_plugins` and the fragments.

    Other modules are left out, since jobs for different platforms may import different ones.
    """
    root, own = settings.root, set(files)
    folders = {folder for file in own for folder in file.parents}
    conftests = (folder / "conftest.py" for folder in folders if folder.is_relative_to(root))
    listed = {getattr(sys.modules.get(name), "__file__", None) for name in settings.plugins}
    plugins = (file for file in project_modules(root) if str(file) in listed)
    found = digests((*own, *conftests, *plugins, *_fragments(settings)), root)
    return hashlib.sha256(repr(sorted(found.items())).encode()).hexdigest()


def news_of_stale_copies(
    device: SelectedDevice | None, theirs: Mapping[str, str], root: Path
) -> News:
    """Block a device whose host has a file that differs from ours."""
    stale = [path for path, digest in theirs.items() if _digest(root / path) != digest]
    if not (device and stale):
        return News()
    more = f" and {counted(len(stale) - 1, 'other file')}" if stale[1:] else ""
    message = f"{device.host} has another version of {stale[0]}{more}; update its checkout"
    failure = run_failure(device, "stale-copy", message)
    return News(stops=[Stop(device.key, "blocked", message)], run_failures=[failure])


def supporting_files(settings: Settings) -> Iterator[Path]:
    """What tests may run beyond their own files: fragments, and the project's imported modules."""
    yield from _fragments(settings)
    yield from project_modules(settings.root)


def project_modules(root: Path) -> Iterator[Path]:
    """The files of the project's own modules that have been imported."""
    for name, module in list(sys.modules.items()):
        file = Path(getattr(module, "__dict__", {}).get("__file__") or sys.prefix)
        installed = file.is_relative_to(sys.prefix) or "site-packages" in file.parts
        is_ours = name.partition(".")[0] == __name__.partition(".")[0]
        if file.is_relative_to(root) and not (installed or is_ours):
            yield file


def _fragments(settings: Settings) -> list[Path]:
    """Python tests and verbs may run any flow, so all count."""
    return [*settings.flows.rglob("*.ad"), *filter(None, [settings.before])]


def _digest(file: Path) -> str:
    try:
        content = file.read_bytes()
    except OSError:
        return ""
    # git may have checked it out with other line ends.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
