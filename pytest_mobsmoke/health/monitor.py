"""Decides when one device's probes are read, and which test each finding belongs to."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pytest_mobsmoke.core.deadline import Deadline, sleep_until
from pytest_mobsmoke.core.errors import AppFailedError, DeviceLostError, ProbeSetupError
from pytest_mobsmoke.core.records import Finding
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.health.chart import Chart, headline
from pytest_mobsmoke.health.judge import INCIDENTS, baseline_for, judge_counters, judge_events
from pytest_mobsmoke.health.probe import Event, Moment, Probe, Reading, Span
from pytest_mobsmoke.health.reader import Track, explain, read_all
from pytest_mobsmoke.script.step import Step
from pytest_mobsmoke.session.watcher import InputKind, Watcher

# An app often falls over just after the input that caused it, not during.
QUIET_AFTER_INPUT = 0.3
_POLL_INTERVAL = 0.5
_NEEDS_STOP = (*INCIDENTS, "script_error")


class Monitor(Watcher):
    def __init__(self, probes: Sequence[Probe], settings: Settings, only_app: str | None) -> None:
        self.chart = Chart("")
        self.late: list[tuple[str, Finding]] = []  # With the test that had already ended.
        self.faults: list[str] = []  # Each fails the run.
        self.broken_apps: set[str] = set()  # To be stopped, so that the next test starts clean.
        self._tracks = [Track(probe, settings.scaled(probe.timeout)) for probe in probes]
        self._settings = settings
        self._only_app = only_app
        self._only_app_seen = False
        self._apps: list[str] = [only_app] if only_app else []
        self._covered: list[str] = []  # The apps that the latest reading was about.
        self._pids: dict[str, int] | None = None
        self._reported: set[tuple[str, int]] = set()
        self._stopped: set[tuple[str, int]] = set()
        self._span = Span()
        self._used = False  # Whether this test has launched or touched an app.
        self._fresh = False  # Whether the app had no process when the test began to use it.
        self._step: Step | None = None
        self._acted_at = self._read_at = self._polled_at = 0.0
        self._launched_at: float | None = None

    def begin(self, chart: Chart) -> None:
        """Start a test. What has turned up since the previous one ended belongs to that one."""
        self._collect_late()
        self.chart, self._step = chart, None
        self._apps = [self._only_app] if self._only_app else []
        self._span, self._used = Span(), False
        self._fresh = self._pids == {}

    def finish(self) -> None:
        """The closing reading of an attempt."""
        if self._has_acted() or time.monotonic() - self._read_at > QUIET_AFTER_INPUT / 10:
            self._read_closing()
        if not self._apps:
            self._miss("", "no app was open to watch; open one, or set --mob-app")
        elif self._only_app and not (self._used_only_app or self._pids):
            self._miss("", f"{self._only_app}, the app to watch, was not running")

    def close(self) -> None:
        try:
            if self.chart.test:
                self._collect_late()
                self._check_coverage()
        finally:
            for track in self._tracks:
                try:
                    track.probe.close()
                except Exception as error:
                    self._fault(f"the {track.probe.name} probe: {explain(error)}")

    def watch(self, app: str) -> None:
        if self._only_app:
            return
        self._apps = [*(other for other in self._apps if other != app), app]
        if app not in self._covered and not self._used:
            self._read_baseline()
            self._fresh = self._pids is not None and app not in self._pids

    def before_launch(self, app: str) -> None:
        if self._span.left_app:
            self._poll()  # An exit that followed `back` is judged before that is forgotten.
        self.watch(app)
        if app not in self._apps:
            return
        for track in self._tracks:
            try:
                track.probe.before_launch(app)
            except Exception as error:
                self._note_error(track, error)
                self._miss(track.probe.name, explain(error))
        self._span = replace(self._span, launched=True, left_app=False)
        self._used = self._only_app_seen = True
        self._acted_at = self._launched_at = time.monotonic()

    def before_stop(self, app: str) -> None:
        self.watch(app)
        if app not in self._apps:
            return
        stale = time.monotonic() - self._read_at > _POLL_INTERVAL
        if self._used and (self._has_acted() or stale or app not in self._covered):
            self.checkpoint()
        elif stale:
            self._read_baseline()
        self._fresh = self._fresh or not self._used
        if self._pids is None:
            self.excuse_stop(app)
        elif app in self._pids:
            self._stopped.add((app, self._pids[app]))
            self._span = replace(self._span, stopped={**self._span.stopped, app: self._pids[app]})

    def excuse_stop(self, app: str) -> None:
        """The app is being stopped, and its pid is not known."""
        self._span = replace(self._span, stopped={**self._span.stopped, app: None})

    def expect_stop(self, app: str, line: int | None) -> None:
        """Another engine will stop the app at this line, with no chance for a reading first."""
        self._span = replace(self._span, stops_expected=True)
        for track in self._tracks:
            if track.probe.need != "crash":
                self._miss(track.probe.name, f"line {line} stops {app} before it can be read")

    def after_input(self, kind: InputKind, step: Step | None) -> None:
        taps = self._span.had_taps or kind == "tap"
        self._span = replace(self._span, had_input=True, had_taps=taps, left_app=kind == "leave")
        self._used, self._step, self._acted_at = True, step, time.monotonic()

    def check_alive(self) -> None:
        if time.monotonic() - max(self._acted_at, self._read_at, self._polled_at) > _POLL_INTERVAL:
            self._poll()
            self._raise_if_failed()

    def checkpoint(self) -> None:
        self._read_closing()
        self._raise_if_failed()

    @property
    def _used_only_app(self) -> bool:
        return self._only_app_seen and (self._used or bool(self._span.stopped))

    def _has_acted(self) -> bool:
        return self._span.had_input or self._span.launched

    def _raise_if_failed(self) -> None:
        if failures := self.chart.health.failures:
            raise AppFailedError(headline(failures[0]))

    def _collect_late(self) -> None:
        ended = self.chart
        self.chart = Chart(ended.test, ended.expected)
        self._span = replace(self._span, between_tests=True)
        for track, reading in self._read("before"):
            if ended.test:
                self._add_events(track, reading.events)
                if track.baseline and not track.gap and reading.running:
                    for finding in judge_counters(baseline_for(track.baseline, reading), reading):
                        self._add(track, finding)
            track.baseline, track.gap = reading, ""
        self.late += [(ended.test, finding) for finding in self.chart.health.failures]

    def _read_baseline(self) -> None:
        """The test has done nothing yet, so nothing that this finds is its doing."""
        for track, reading in self._read("before"):
            track.baseline, track.gap = reading, ""

    def _poll(self) -> None:
        for track, reading in self._read("poll"):
            self._add_events(track, reading.events)

    def _read_closing(self) -> None:
        if self._has_acted():
            sleep_until(self._acted_at + QUIET_AFTER_INPUT)
        for track, reading in self._read("closing"):
            self._add_events(track, reading.events)
            self._compare(track, reading)
            # A step that might have ended the process did not, so its end is no longer excused.
            self._stopped -= set(reading.pids.items())
            track.baseline, track.gap = reading, ""
        self._span = Span(left_app=self._span.left_app)

    def _compare(self, track: Track, after: Reading) -> None:
        if not after.running:
            explained = self.chart.health.failures or self.chart.expectation_met
            if self._has_acted() and track.probe.need != "crash" and not explained:
                self._miss(track.probe.name, "the app was no longer running")
            return
        if track.gap or track.baseline is None:
            if not (self._fresh and after.process):
                self._miss(track.probe.name, f"no reading before the test ({track.gap})")
                return
            before = None
        else:
            before = baseline_for(track.baseline, after)
        try:
            findings = [
                *judge_counters(before, after),
                *track.probe.compare(before, after, self._span),
            ]
        except Exception as error:
            self._miss(track.probe.name, explain(error))
            return
        for finding in findings:
            self._add(track, finding)

    def _read(self, phase: Literal["before", "poll", "closing"]) -> list[tuple[Track, Reading]]:
        """The readings that were taken, with each miss accounted for."""
        tracks = [each for each in self._tracks if phase != "poll" or each.probe.need == "crash"]
        moment = Moment(
            phase, tuple(self._apps), Deadline(0), self._span.had_input, self._launched_at
        )
        started = time.monotonic()
        outcomes = list(zip(tracks, read_all(tracks, moment), strict=True))
        self._polled_at = time.monotonic()
        self.waited += self._polled_at - started
        if phase != "poll":
            self._read_at, self._covered, self._pids = self._polled_at, list(self._apps), None
        readings = []
        for track, outcome in outcomes:
            if isinstance(outcome, Exception):
                self._account_for_miss(track, outcome, phase)
                continue
            track.reached = track.reached or outcome.running
            if track.probe.need == "crash" and phase != "poll":
                self._pids = {**(self._pids or {}), **outcome.pids}
                self._only_app_seen = self._only_app_seen or bool(outcome.pids)
            readings.append((track, outcome))
        return readings

    def _account_for_miss(self, track: Track, error: Exception, phase: str) -> None:
        self._note_error(track, error)
        name, reason = track.probe.name, explain(error)
        if phase == "poll" and not isinstance(error, ProbeSetupError):
            # The probe's cursor may have moved past what it failed to read.
            self._miss(name, reason)
        if track.probe.need == "crash":
            self._fault(f"the {name} crash probe could not be read: {reason}")
        if phase == "before":
            track.gap = reason
        elif phase == "closing":
            was_readable = track.baseline and track.baseline.running and not track.gap
            self._miss(name, reason, "warning" if was_readable else "note")

    def _note_error(self, track: Track, error: Exception) -> None:
        if isinstance(error, DeviceLostError):
            raise error
        track.last_miss = explain(error)
        if isinstance(error, ProbeSetupError):
            self._fault(f"the {track.probe.name} probe: {track.last_miss}")

    def _add_events(self, track: Track, events: Sequence[Event]) -> None:
        for event in judge_events(events, self._span):
            if event.kind in INCIDENTS and event.pid is not None:
                process = (event.app, event.pid)
                if process in self._reported or (event.kind == "died" and process in self._stopped):
                    continue
                if event.severity == "failure":
                    self._reported.add(process)
            if event.severity == "failure" and event.kind in _NEEDS_STOP and event.app:
                self.broken_apps.add(event.app)
            finding = Finding(event.severity, event.kind, event.message, "", event.app, event.trace)
            self._add(track, finding)

    def _add(self, track: Track, finding: Finding) -> None:
        if self._step:
            finding = replace(finding, line=self._step.line, path=self._step.path)
        self.chart.add(replace(finding, probe=track.probe.name))

    def _miss(self, probe: str, reason: str, severity: Literal["warning", "note"] = "note") -> None:
        message = f"{probe}: {reason}" if probe else reason
        self.chart.miss(Finding(severity, "not_checked", message, probe))

    def _fault(self, message: str) -> None:
        if message not in self.faults:
            self.faults.append(message)

    def _check_coverage(self) -> None:
        if self._only_app and not self._only_app_seen:
            self._fault(f"{self._only_app}, the app to watch, never ran; check --mob-app")
        for track in self._tracks:
            explained = any(track.last_miss and track.last_miss in each for each in self.faults)
            if track.probe.need == "required" and not track.reached and not explained:
                reason = track.last_miss or "the app never ran"
                self._fault(f"the {track.probe.name} probe was never reached: {reason}")
