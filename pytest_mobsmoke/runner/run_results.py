"""The results of a whole run, gathered from the news of every device."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pytest_mobsmoke.core.records import Attempt, DeviceRecord, Failure, Health, Result, Shard
from pytest_mobsmoke.core.text import counted, one_line
from pytest_mobsmoke.health.findings_log import headline
from pytest_mobsmoke.runner.builds import AppsUsed, untested_builds
from pytest_mobsmoke.runner.device_test import Planned
from pytest_mobsmoke.runner.fleet import SelectedDevice
from pytest_mobsmoke.runner.news import RUN, News, Stop, run_failure


class RunResults:
    """Run results live in the process that writes the reports."""

    def __init__(self) -> None:
        self.planned: dict[str, Planned] = {}
        self.by_nodeid: dict[str, Result] = {}
        self.ordinary: dict[str, Result] = {}  # The failed tests that use no device.
        self.stops: dict[str, Stop] = {}
        self.run_failures: list[Result] = []  # Those that are yet to be reported.
        self.collection_failed = False  # The run has failed for that already.
        self.deselected: set[str] = set()
        self.shard: Shard | None = None
        self._late: list[Result] = []
        self._apps: dict[str, AppsUsed] = {}

    def add(self, news: News) -> None:
        """Take in a device's news. A test's later result replaces its earlier one."""
        self.by_nodeid.update((result.nodeid, result) for result in news.results)
        for stop in news.stops:
            self.add_stop(stop)
        self.run_failures += news.run_failures
        self.deselected.update(news.deselected)
        self.shard = self.shard or news.shard
        self._late += news.late
        self._apps.update((apps.device, apps) for apps in news.apps)
        if self.shard:
            for apps in news.apps:
                for build in apps.installed:
                    self.shard.installed[f"{build.id} on {apps.platform}"] = build.version

    def add_stop(self, stop: Stop) -> None:
        """Note that a device runs no more tests. Being blocked or lost outweighs a failure."""
        if stop.device not in self.stops or self.stops[stop.device].status == "failed":
            self.stops[stop.device] = stop

    def add_crashed(self, nodeid: str, message: str, device: str | None) -> None:
        """Fail a test whose process died under it."""
        result = self.by_nodeid.setdefault(
            nodeid, self.planned[nodeid].result("failed", "", device)
        )
        if not (result.failed and result.message):
            result.outcome, result.message = "failed", message

    def add_ordinary(self, nodeid: str, failure: Failure, *, in_call: bool) -> None:
        """Note the failure of a test that uses no device, or of collecting a file."""
        path = nodeid.partition("::")[0] or "."
        result = Result(nodeid, nodeid, "", "failed" if in_call else "error", failure.message, path)
        result.attempts, result.is_test = [Attempt(1, False, failure=failure)], False
        self.ordinary.setdefault(nodeid, result)

    def device(self, selected: SelectedDevice) -> DeviceRecord:
        """A device, with the builds that have been tested on it."""
        apps = self._apps.get(selected.key)
        return replace(selected.record(), builds=apps.tested if apps else [])

    def devices(self, selection: Sequence[SelectedDevice]) -> list[DeviceRecord]:
        """Each selected device, with how it fared."""
        records = [self.device(selected) for selected in selection]
        failed = {result.device for result in self.by_nodeid.values() if result.failed}
        for record in records:
            if stop := self.stops.get(record.id):
                record.status, record.message = stop.status, stop.message
            elif record.id in failed:
                record.status = "failed"
        return records

    def in_order(self) -> list[Result]:
        """The tests as they were collected, and then all else that failed."""
        planned = [self.by_nodeid[nodeid] for nodeid in self.planned if nodeid in self.by_nodeid]
        of_run = [each for each in self.by_nodeid.values() if not each.is_test]
        return [*planned, *of_run, *self.ordinary.values()]

    def charge_late_findings(self, selection: Sequence[SelectedDevice]) -> Iterator[Result]:
        """Add each to the test that caused it. Yields a notice for each that is a failure."""
        devices = {selected.key: selected for selected in selection}
        counts = dict.fromkeys(devices, 0)
        for late in self._late:
            (finding,), result = late.health.findings, self.by_nodeid.get(late.nodeid)
            fails = finding.severity == "failure"
            counts[late.device] += fails
            message = f"after {late.nodeid} had ended, {headline(finding)}"
            name = f"late-finding-{counts[late.device]}"
            notice = run_failure(devices[late.device], name, message)
            notice.health, notice.attempts = late.health, late.attempts
            if result:
                _amend(result, late)
            if fails and result:
                yield notice
            elif fails:
                self.run_failures.append(notice)

    def not_run(self, *, completed: bool) -> list[Result]:
        """A result for each planned test that has none. A `completed` run was not cut short."""
        results = []
        for plan in self.planned.values():
            if plan.nodeid not in self.by_nodeid:
                why = "no device was left to run it" if completed else "the run stopped early"
                stop = self.stops.get(plan.device)
                results.append(plan.result("not_run", stop.reason if stop else why))
        return results

    def check_complete(self, *, has_failed: bool) -> None:
        """Add a run failure for tests that went missing, and for a build that none tested."""
        missing = [nodeid for nodeid in self.planned if nodeid not in self.by_nodeid]
        if missing and not has_failed and not self.run_failures:
            message = f"{counted(len(missing), 'test')} never ran, first {missing[0]}"
            self.run_failures.append(run_failure(None, "incomplete", message))
        if messages := list(untested_builds(self._apps.values())):
            self.run_failures.append(run_failure(None, "build", "; ".join(messages)))

    def last_failed(self, before: set[str], seen_by_pytest: Iterable[str]) -> set[str]:
        """The node ids to run again. One that had failed counts until it has been run."""
        failed = {nodeid for nodeid in seen_by_pytest if not nodeid.startswith(f"{RUN}::")}
        for result in self.by_nodeid.values():
            stop = self.stops.get(result.device)
            is_owed = result.nodeid in before or bool(stop and stop.status != "failed")
            if result.is_test and (result.failed or (result.outcome == "not_run" and is_owed)):
                failed.add(result.nodeid)
        return failed


def _amend(result: Result, late: Result) -> None:
    (finding,) = late.health.findings
    result.health = Health(
        result.health.status, [*result.health.findings, finding], result.health.unchecked
    )
    for attempt, evidence in zip(result.attempts[-1:], late.attempts, strict=False):
        attempt.artifacts.update(evidence.artifacts)
    if finding.severity != "failure":
        return
    result.health.status = "failed"
    result.attempts[-1:] = [replace(attempt, ok=False) for attempt in result.attempts[-1:]]
    if not result.failed:
        result.outcome, result.xfail = "failed", False
        result.message = one_line(f"after it had ended, {headline(finding)}")
