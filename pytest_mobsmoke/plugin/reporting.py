"""Hands the run record to every report."""

from __future__ import annotations

import base64
import os
import time
from collections.abc import Callable, Generator
from datetime import UTC, datetime
from pathlib import Path

import pytest

from pytest_mobsmoke.core.errors import MobError
from pytest_mobsmoke.core.records import Result, Run
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.core.text import one_line
from pytest_mobsmoke.plugin.context import Context
from pytest_mobsmoke.plugin.results import Results
from pytest_mobsmoke.report import github, junit, terminal
from pytest_mobsmoke.report.html import write_html
from pytest_mobsmoke.report.json_report import write_json
from pytest_mobsmoke.report.paths import check_writable, remove_stale_json
from pytest_mobsmoke.report.wording import inert

DURATIONS = "mobsmoke/durations"
_PAGE = "the HTML report"


def prepare_report_paths(settings: Settings) -> None:
    """Refuse paths that cannot be written, and remove reports that could pass for this run's."""
    check_writable(settings.artifacts, folder=True)
    for path in filter(None, (settings.json, settings.junit)):
        check_writable(path, folder=False)
    if settings.json:
        remove_stale_json(settings.json)
    if settings.junit:
        junit.clear_junit(settings.junit)


class Reporting:
    def __init__(self, context: Context, results: Results) -> None:
        self._context, self._results = context, results
        self._run: Run | None = None
        self._session: pytest.Session | None = None
        self._page: Path | None = None
        self._lines: dict[str, str] = {}  # What to say of each report.
        self._named_devices = self._interrupted = False

    def pytest_report_header(self) -> list[str]:
        if self._named_devices or not (self._context.has_selected and self._results.devices()):
            return []
        self._named_devices = True
        return [terminal.header_line(self._results.devices())]

    def pytest_report_collectionfinish(self) -> list[str]:
        return self.pytest_report_header() if self._context.config.get_verbosity() >= 0 else []

    # After `Results`, and before the plugins that write these into their own reports.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        result = self._results.by_nodeid.get(report.nodeid)
        config, artifacts = self._context.config, self._context.settings.artifacts
        if result and report.when == "teardown" and config.getoption("xmlpath", None):
            report.user_properties += junit.junit_properties(result, artifacts)
            if config.getini("junit_logging") != "no":
                lines = junit.attachment_lines(result, artifacts)
                report.sections += [("Captured stdout teardown", lines)] if lines else []
        if result and report.failed and config.getoption("htmlpath", None):
            report.__dict__.setdefault("extras", []).extend(_screenshot_extras(result, artifacts))

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # Collection errors and xdist's `-x` come here too, as subclasses.
        self._interrupted = excinfo.type is KeyboardInterrupt

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        try:
            return (yield)
        finally:
            settings, results = self._context.settings, self._results
            asked = settings.json or settings.junit
            if not self._context.listing and (results.by_nodeid or asked):
                self._write_reports(session)

    def pytest_unconfigure(self) -> None:
        """`--max-warnings`, and other plugins' wrappers, fail a run after we have reported it."""
        if self._run and self._run.ok and self._session and self._session.exitstatus:
            self._run.ok = False
            self._write_files(self._run)

    def _write_reports(self, session: pytest.Session) -> None:
        context, settings = self._context, self._context.settings
        if session.testsfailed:  # `pytest.exit` may have asked for a status of zero.
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
        self._session = session
        run = self._run = Run(
            self._results.devices(),
            self._results.in_order(),
            datetime.fromtimestamp(context.started, UTC).isoformat(timespec="seconds"),
            round((time.time() - context.started) * 1000),
            self._interrupted,
            session.exitstatus == pytest.ExitCode.OK,
        )
        self._write_files(run)
        if summary := os.environ.get("GITHUB_ACTIONS") and os.environ.get("GITHUB_STEP_SUMMARY"):
            # It is appended to, so it comes once the verdict is final.
            self._write(run, summary, lambda: github.write_job_summary(run, Path(summary)))
        if not run.ok:
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
        if settings.mode == "spread" and (cache := getattr(context.config, "cache", None)):
            timed = {result.name: result.ms for result in run.results if result.attempts}
            cache.set(DURATIONS, {**cache.get(DURATIONS, {}), **timed})

    def _write_files(self, run: Run) -> None:
        """One that cannot be written fails the run, and then the others must say so too."""
        settings = self._context.settings
        writers: dict[str, Callable[[], object]] = {}
        if run.results:
            writers[_PAGE] = lambda: self._write_page(run)
        if xml := settings.junit:
            writers[f"--mob-junit={xml}"] = lambda: junit.write_junit(run, xml, settings.artifacts)
        if json := settings.json:
            writers[f"--mob-json={json}"] = lambda: write_json(run, json)
        outdated = []
        for what, write in writers.items():
            if self._write(run, what, write) and run.ok:
                outdated.append(what)
        for what in [] if run.ok else outdated:
            self._write(run, what, writers[what])

    def _write_page(self, run: Run) -> None:
        store = self._context.store
        self._page = write_html(run, self._page or store.claim("index.html"))
        self._lines[_PAGE] = f"report: {self._context.shown_artifacts / store.relative(self._page)}"

    def _write(self, run: Run, what: str, write: Callable[[], object]) -> bool:
        try:
            write()
        except (OSError, MobError) as error:
            self._lines[what] = inert(one_line(f"FAILED to write {what}: {error}"))
            run.ok = False
            return False
        return True

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        run, config = self._run, self._context.config
        if run is None or not (run.results or self._lines):
            return
        if config.get_verbosity() > 0:
            for result in run.results:
                if times := terminal.step_times(result):
                    terminalreporter.write_sep("-", f"steps of {result.nodeid}")
                    terminalreporter.write_line(times)
        terminalreporter.write_sep("=", "mobsmoke")
        annotations = github.annotations(run, config.rootpath) if _on_github() else []
        for line in (*terminal.summary_lines(run), *self._lines.values(), *annotations):
            terminalreporter.write_line(line)


def _on_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def _screenshot_extras(result: Result, artifacts: Path) -> list[object]:
    from pytest_html import extras

    attempt = result.first_failed_attempt
    if attempt is None or "screenshot" not in attempt.artifacts:
        return []
    try:
        image = (artifacts / attempt.artifacts["screenshot"]).read_bytes()
    except OSError:  # Another host's could not be saved here, which has been said.
        return []
    return [extras.png(base64.b64encode(image).decode(), "screenshot")]
