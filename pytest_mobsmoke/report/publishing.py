"""Writes every report of a run, so that no two of them disagree."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from pytest_mobsmoke.core.errors import MobError
from pytest_mobsmoke.core.records import Run
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.core.text import one_line
from pytest_mobsmoke.report import github, junit
from pytest_mobsmoke.report.html import write_html
from pytest_mobsmoke.report.json_report import REPORT, write_json
from pytest_mobsmoke.report.paths import check_writable, remove_stale_json
from pytest_mobsmoke.report.wording import inert
from pytest_mobsmoke.runner.artifacts import ArtifactStore

_PAGE = "the HTML report"


def prepare_report_paths(settings: Settings) -> None:
    """Refuse paths that cannot be written, and remove reports that could pass for this run's."""
    check_writable(settings.artifacts, folder=True)
    for path in filter(None, (settings.json, settings.junit)):
        check_writable(path, folder=False)
    if settings.shard:  # Its results would be merged with the other shards' new ones.
        clear_results(settings.artifacts)
    if settings.json:
        remove_stale_json(settings.json)
    if settings.junit:
        junit.clear_junit(settings.junit)


def clear_results(folder: Path) -> None:
    """Remove what finished runs wrote to an artifacts folder, if there is one."""
    if folder.is_dir():
        with closing(ArtifactStore(folder)) as store:
            store.clear_stale()


class Publisher:
    """A publisher writes a run's files. One that cannot be written fails the run."""

    def __init__(
        self, run: Run, settings: Settings, store: Callable[[], ArtifactStore], shown: Path
    ) -> None:
        """`shown` is the artifacts folder, as the user would type it."""
        self.run = run
        self.lines: dict[str, str] = {}  # What to say of each report.
        self._settings, self._store, self._shown = settings, store, shown
        self._claimed: dict[str, Path] = {}

    def publish(self) -> None:
        """Write the files, and then GitHub's summary, which can only be appended to."""
        self.write_files()
        if summary := github.job_summary_path():
            self._write(str(summary), lambda: github.write_job_summary(self.run, summary))

    def write_files(self) -> None:
        """Write or replace the page, the JSON and the JUnit files."""
        run, settings = self.run, self._settings
        writers: dict[str, Callable[[], object]] = {}
        if run.shard or any(result.is_test or not result.path for result in run.results):
            writers[_PAGE] = self._write_page
            writers[REPORT] = lambda: write_json(run, self._claim(REPORT))
        if xml := settings.junit:
            writers[f"--mob-junit={xml}"] = lambda: junit.write_junit(run, xml, settings.artifacts)
        if json := settings.json:
            writers[f"--mob-json={json}"] = lambda: write_json(run, json)
        said_ok = [what for what, write in writers.items() if self._write(what, write) and run.ok]
        for what in [] if run.ok else said_ok:
            self._write(what, writers[what])

    def _write_page(self) -> None:
        page = write_html(self.run, self._claim("index.html"))
        self.lines[_PAGE] = f"report: {self._shown / self._store().relative(page)}"

    def _claim(self, name: str) -> Path:
        if name not in self._claimed:
            self._claimed[name] = self._store().claim(name)
        return self._claimed[name]

    def _write(self, what: str, write: Callable[[], object]) -> bool:
        try:
            write()
        except (OSError, MobError) as error:
            self.lines[what] = inert(one_line(f"FAILED to write {what}: {error}"))
            self.run.ok = False
            return False
        return True
