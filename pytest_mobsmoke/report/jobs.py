"""The results of one CI job: finding its report, and copying its artifacts."""

from __future__ import annotations

import filecmp
import os
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import IO

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.phrases import Phrase, setting
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.report.json_report import REPORT, read_json
from pytest_mobsmoke.report.paths import is_json_report
from pytest_mobsmoke.report.step_spool import spool_steps
from pytest_mobsmoke.runner.artifact_claims import IN_ATTEMPT
from pytest_mobsmoke.runner.artifacts import ArtifactStore

_DEEPEST = 3  # A download may put each job's folder in a folder or two of its own.


class Job:
    """A job is a report, and the folder that its paths start from. Its steps go to `spool`."""

    def __init__(self, report: Path, spool: IO[bytes]) -> None:
        beside = report.parent / Settings.artifacts
        self.folder = beside if report.name != REPORT and beside.is_dir() else report.parent
        self.report, self.run, self._spool = report, read_json(report), spool
        for result in self.run.results:
            spool_steps(result, spool)

    def copy_artifacts(self, store: ArtifactStore) -> None:
        """Copy its files into the store, and make its results name the copies."""
        with_files = [(result, files) for result in self.run.results if (files := result.files)]
        named = {path for _, files in with_files for path in files}
        copies = {}
        for relative in self._files(store.root.resolve(), named):
            copies[relative] = store.copy(f"{self.folder}/{relative}", relative)
        for result, files in with_files:
            if missing := [path for path in files if path not in copies]:
                result.notes.append(f"{missing[0]} was not among the job's files")
            if any(copies.get(path) != path for path in files):
                for attempt in result.attempts:
                    attempt.steps = list(attempt.steps)
                result.move_files(lambda path: copies.get(path, ""))
                spool_steps(result, self._spool)

    def _files(self, out: Path, named: set[str]) -> Iterator[str]:
        """Links are not followed, and nothing outside the folder is reached."""
        # Under `--mob-json` or `--mob-artifacts=.`, a report lies among files that are not ours.
        tests = (result.path for result in self.run.results[:1] if result.path)
        is_checkout = any(os.path.lexists(self.folder / path) for path in tests)
        is_artifacts_folder = self.report == self.folder / REPORT and not is_checkout
        for path in _walk(str(self.folder), out):
            is_hidden = path.rpartition("/")[2].startswith(".")
            is_extra = is_artifacts_folder and not is_hidden and path not in (REPORT, "index.html")
            if is_extra or path in named or IN_ATTEMPT.fullmatch(path):
                yield path


def _walk(folder: str, out: Path) -> Iterator[str]:
    """The plain files under a folder, as POSIX paths from it."""
    entries = []
    with suppress(PermissionError):  # A result that names a file in there gets a note.
        entries = sorted(os.scandir(folder), key=attrgetter("name"))
    for entry in entries:
        if entry.is_file(follow_symlinks=False):
            yield entry.name
        elif _may_enter(entry, out):
            yield from (f"{entry.name}/{path}" for path in _walk(entry.path, out))


def require_free(out: Path, paths: list[Path]) -> None:
    """Refuse to write over a job's results, or over an earlier merge's that is to be merged."""
    report = out / REPORT
    if not (report.is_file() and is_json_report(report)):
        return
    is_named = any(path.resolve() in (out.resolve(), report.resolve()) for path in paths)
    if is_named or not is_json_report(report, merged=True):
        raise InvalidArgsError(f"{out} holds a job's results", hint="Give --out another folder.")


def read_jobs(paths: list[Path], out: Path, spool: IO[bytes]) -> list[Job]:
    """Each path is a report, an artifacts folder, or a folder of such folders."""
    out = out.resolve()
    reports: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InvalidArgsError(f"there is no {path}", hint="Did its job upload its results?")
        if not (found := _reports_in(path, out, _DEEPEST) if path.is_dir() else [path]):
            hint = Phrase("Name an artifacts folder, or a file that ", setting("json"), " wrote.")
            raise InvalidArgsError(f"{path} holds no {REPORT}", hint=hint)
        reports |= {report.resolve(): report for report in found}
    jobs = [Job(report, spool) for report in reports.values()]
    if any(job.folder.resolve() == out or job.report.resolve().parent == out for job in jobs):
        raise InvalidArgsError(
            f"{out} holds results that are to be merged", hint="Give --out another folder."
        )
    return jobs


def _reports_in(folder: Path, out: Path, depth: int) -> list[Path]:
    ours = [file for file in sorted(folder.glob("*.json")) if _is_report(file)]
    found = [file for file in ours if file.name == REPORT]
    # An earlier merge into this folder must not hide the jobs beneath it.
    if depth and (not found or is_json_report(found[0], merged=True)):
        inner = (each for each in sorted(folder.iterdir()) if _may_enter(each, out))
        if beneath := [report for each in inner for report in _reports_in(each, out, depth - 1)]:
            ours, found = [file for file in ours if file not in found], beneath
    # A job may have written its report twice, also where `--mob-json` asked for it.
    copies = [file for file in ours if any(filecmp.cmp(file, own, shallow=False) for own in found)]
    return found + [file for file in ours if file not in copies]


def _is_report(file: Path) -> bool:
    """One that is cut short or empty must be refused, and not passed over."""
    return file.is_file() and (is_json_report(file) or file.name == REPORT)


def _may_enter(folder: Path | os.DirEntry[str], out: Path) -> bool:
    is_plain = folder.is_dir() and not folder.is_symlink() and not folder.name.startswith(".")
    return is_plain and not (folder.name == out.name and Path(folder).resolve() == out)
