"""Turns each reading into findings, and files them with the test that answers for them."""

from __future__ import annotations

from dataclasses import replace

from pytest_mobsmoke.health.attribution import Attribution, WatchedTest
from pytest_mobsmoke.health.judge import (
    baseline_for,
    judge_counters,
    judge_events,
    judge_lost_counters,
)
from pytest_mobsmoke.health.missed_readings import MissedReadings
from pytest_mobsmoke.health.probe import Reading, Span
from pytest_mobsmoke.health.reader import Track
from pytest_mobsmoke.health.validation import valid_findings


class Examiner:
    """An examiner has a method for the readings of each phase. `span` is what led up to one."""

    def __init__(self, tests: Attribution, missed: MissedReadings) -> None:
        self._tests = tests
        self._missed = missed

    def before(self, track: Track, reading: Reading, span: Span, last: WatchedTest | None) -> None:
        """Make a reading the baseline. A counter that rose is charged to the last test, if any."""
        if track.baseline or track.is_crash_probe:
            self.poll(track, reading, span, test_has_acted=False)
        if last and track.comparable and reading.running:
            for finding in judge_counters(baseline_for(track.comparable, reading), reading):
                self._tests.add(track.probe.name, finding, last)
        track.start_from(reading)

    def poll(self, track: Track, reading: Reading, span: Span, *, test_has_acted: bool) -> None:
        """File the events of a reading, and compare nothing."""
        events = judge_events(reading.events, replace(span, between_tests=not test_has_acted))
        self._tests.add_events(track.probe.name, events, test_has_acted=test_has_acted)

    def closing(self, track: Track, reading: Reading, span: Span, *, is_new_process: bool) -> None:
        """File the events of a reading, and what has changed since the probe's baseline."""
        self.poll(track, reading, span, test_has_acted=True)
        name, log = track.probe.name, self._tests.current.log
        if not reading.running:
            is_explained = log.health.failures or log.expectation_met
            if span.acted and not track.is_crash_probe and not is_explained:
                self._missed.miss(name, "the app was no longer running")
        elif track.comparable:
            self._compare(track, baseline_for(track.comparable, reading), reading, span)
        elif track.is_crash_probe or (is_new_process and reading.process):
            self._compare(track, None, reading, span)
        else:
            reason = track.gap or "no app was open"
            self._missed.miss(name, f"no reading before the test ({reason})")
        self._tests.note_alive(reading.pids)
        track.move_on(reading)

    def _compare(self, track: Track, before: Reading | None, after: Reading, span: Span) -> None:
        for finding in (*judge_counters(before, after), *judge_lost_counters(before, after)):
            self._tests.add(track.probe.name, finding)
        with self._missed.guarding(track):
            for finding in valid_findings(track.probe.compare(before, after, span)):
                if finding.kind == "not_checked":
                    self._missed.miss(track.probe.name, finding.message)
                else:
                    self._tests.add(track.probe.name, finding)
