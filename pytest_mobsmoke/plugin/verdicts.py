"""Puts each item's result on pytest's reports, which carry it to whoever tallies the run."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest

from pytest_mobsmoke.core.errors import MobError
from pytest_mobsmoke.core.plain import from_plain
from pytest_mobsmoke.core.records import Result
from pytest_mobsmoke.plugin.context import Context
from pytest_mobsmoke.plugin.failure_display import plain_failure, reason, rewrite_text, set_headline
from pytest_mobsmoke.plugin.flow_file import standing_of
from pytest_mobsmoke.report.for_pytest import drop_arguments
from pytest_mobsmoke.report.terminal import failure_text, health_text
from pytest_mobsmoke.report.wording import inert
from pytest_mobsmoke.runner.news import Stop
from pytest_mobsmoke.runner.tracebacks import users_frames

NEWS = "mobsmoke_news"  # The attributes that we add to a report.
NOT_RUN = "mobsmoke_not_run"
MASKED = "mobsmoke_masked"  # Its failure is drawn from a masked result, with its paths left whole.


class Verdicts:
    """Verdicts keeps our result and pytest's report of each phase in agreement."""

    def __init__(self, context: Context) -> None:
        self._context = context

    # The outermost wrapper, so that it sees what `xfail` has made of the report.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        context = self._context
        if (test := context.test) is None:
            return report
        error = call.excinfo.value if call.excinfo else None
        # Subtests make reports too, for errors that we have not judged.
        judged = error is not None and error is test.raised
        if judged and test.is_inexcusable:
            report.__dict__.pop("wasxfail", None)
            report.outcome = "failed"
        if test.run is None and isinstance(report.longrepr, tuple):
            # The skip is about the test, not about the line of ours that raised it.
            report.longrepr = (str(item.path), (item.location[1] or 0) + 1, report.longrepr[2])
        if test.run and test.run.flow:
            drop_arguments(report.longrepr)
        test.seconds += report.duration
        test.record(report.when, report.outcome, reason(report), xfail=hasattr(report, "wasxfail"))
        if report.when == "setup" and report.passed:
            return report
        if error and report.failed:
            test.describe(error, context.settings.root, in_fixture=report.when != "call")
        if report.when == "teardown":
            context.devices.after(test, halts=standing_of(item).halts)
        news = context.devices.take_news()
        news.results.append(test.result())
        plain = context.pack(news)
        if error and judged and report.failed:
            self._explain(report, from_plain(Result, plain["results"][0]), error)
        if report.when == "teardown" and context.config.getoption("allure_report_dir", None):
            from pytest_mobsmoke.report.allure import attach

            attach(from_plain(Result, plain["results"][0]), context.store.root)
        report.__dict__.update({NEWS: plain, NOT_RUN: test.not_run})
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Only here is a failure final: pytest-rerunfailures relabels those that it retries."""
        test = self._context.test
        if report.failed and test and test.device and self._context.settings.fail_fast:
            self._context.devices.stop(Stop(test.device, "failed"))

    def _explain(self, report: pytest.TestReport, result: Result, error: BaseException) -> None:
        artifacts, mask = self._context.shown_artifacts, self._context.toolkit.secrets.mask
        if isinstance(error, MobError) and not users_frames(error):
            text = failure_text(result, artifacts)
            if error.hint and result.first_failed_attempt is None:
                text += f"\n{inert(mask(error.hint))}"
            path = self._context.config.rootpath / (error.path or result.path)
            report.longrepr = plain_failure(text, str(path), error.line)
            setattr(report, MASKED, True)
            return
        longrepr: Any = report.longrepr
        if isinstance(error, MobError):  # Its message holds a device's text.
            rewrite_text(longrepr, lambda text: inert(mask(text)))
        explain = failure_text if isinstance(error, MobError) else health_text
        if hasattr(longrepr, "addsection") and (text := explain(result, artifacts)):
            longrepr.addsection("mobsmoke", text)
        if isinstance(error, MobError) or result.health.failures:
            set_headline(longrepr, inert(result.message))
