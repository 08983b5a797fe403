"""Decides when one device's probes are read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from enum import Enum, auto

from pytest_mobsmoke.core import clock
from pytest_mobsmoke.core.deadline import Deadline
from pytest_mobsmoke.core.errors import AppFailedError, DeviceLostError
from pytest_mobsmoke.core.interrupts import alarm_deferred, interrupted
from pytest_mobsmoke.core.phrases import Phrase, setting
from pytest_mobsmoke.core.records import Finding
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.health.attribution import Attribution, LateFinding
from pytest_mobsmoke.health.examiner import Examiner
from pytest_mobsmoke.health.findings_log import FindingsLog, headline
from pytest_mobsmoke.health.missed_readings import MissedReadings
from pytest_mobsmoke.health.probe import Moment, Phase, Probe, Reading, Span
from pytest_mobsmoke.health.probe_set import ProbeSet
from pytest_mobsmoke.health.reader import Track
from pytest_mobsmoke.health.settling import Settling
from pytest_mobsmoke.health.watch_policy import WatchPolicy
from pytest_mobsmoke.session.step import Step
from pytest_mobsmoke.session.watcher import InputKind, Watcher

_POLL_INTERVAL = 0.5
_JUST_READ = 0.03


class State(Enum):
    """How far the current test has come."""

    BETWEEN_TESTS = auto()  # The test's first reading is owed. What it finds is an earlier test's.
    UNTOUCHED = auto()  # The test has its first reading, and has neither launched nor touched.
    IN_USE = auto()  # What is found from here on is the test's own doing.


class Monitor(Watcher):
    """A monitor goes through `start`, then `begin` and `finish` for each test, then `close`.

    In between, a session calls the methods that `Watcher` describes.
    """

    def __init__(
        self,
        probes: Sequence[Probe],
        settings: Settings,
        only_app: str | None,
        stop_app: Callable[[str], None] = lambda app: None,
        is_third_party: Callable[[str], bool] = lambda app: False,
    ) -> None:
        self._tests = Attribution()
        self._missed = MissedReadings(self._tests)
        self._examiner = Examiner(self._tests, self._missed)
        self._probes = ProbeSet(probes, settings, self._missed)
        self._policy = WatchPolicy(only_app, is_third_party)
        self._settling = Settling(settings.settle_ms)
        self._stop_app = stop_app
        self._state = State.BETWEEN_TESTS
        self._span = Span()
        self._is_new_process = False  # The app had none when the test began to use it.
        self._launched_at: float | None = None

    @property
    def log(self) -> FindingsLog:
        """The current test's findings."""
        return self._tests.current.log

    @property
    def apps(self) -> list[str]:
        """The current test's apps, the latest last."""
        return self._tests.current.apps

    @property
    def waited(self) -> float:
        return self._probes.waited

    def start(self) -> None:
        """Set the crash probes' cursors, so that they see what the first test's fixtures do."""
        self._read("before", self._probes.crash_tracks)

    def begin(self, log: FindingsLog) -> None:
        """Start a test. Its first reading is taken once its app is known."""
        only_app = self._policy.only_app
        self._tests.begin(log, [only_app] if only_app else [])
        self._state = State.BETWEEN_TESTS
        if only_app:
            self._read_baseline()

    def finish(self) -> None:
        """Take the closing reading of an attempt, once the app has settled."""
        if self._state is State.BETWEEN_TESTS:
            self._read_baseline()
        if self._is_reading_due(_JUST_READ):
            self._read_closing(self._probes.tracks, self._settling.ends_at)
        for track in self._probes.tracks:  # A further attempt has budgets of its own.
            track.baseline = track.latest
        only_app = self._policy.only_app
        has_run = self._policy.only_app_has_run and self._state is State.IN_USE
        if not self.apps:
            advice = Phrase("no app was open to watch; open one, or set ", setting("app"))
            self._missed.miss("", advice)
        elif only_app and not (self._probes.census.pids or has_run):
            self._missed.miss("", f"{only_app}, the app to watch, was not running")

    def close(self) -> None:
        """Take the device's last reading, wait for crash reports that are due, and end."""
        with closing(self._probes):
            if not self.log.test:
                return
            self._tests.begin(FindingsLog(""), self.apps)
            self._state = State.BETWEEN_TESTS
            self._read_baseline()
            while tracks := self._probes.with_open_ends():
                if interrupted.is_set():
                    self._missed.fault("the run was stopped while a crash report was still due")
                    break
                clock.sleep(_POLL_INTERVAL)
                for track, reading in self._read("poll", tracks):
                    self._examiner.poll(track, reading, self._span, test_has_acted=False)
            self.check_coverage()

    def check_coverage(self) -> None:
        """Add a fault for each check that was asked for and has never happened."""
        if (app := self._policy.only_app) and not self._policy.only_app_has_run:
            self._missed.fault(
                Phrase(f"{app}, the app to watch, never ran; check ", setting("app"))
            )
        self._missed.require_reached(self._probes.tracks)

    def take_faults(self) -> list[str]:
        """Hand over the reasons, new since the last call, for which the run must fail."""
        return self._missed.take_faults()

    def forget_taken_faults(self) -> None:
        """Begin a further run in one session, which the same fault fails again."""
        self._missed.forget_taken_faults()

    def take_late(self) -> list[LateFinding]:
        """Hand over the findings, new since the last call, of tests that have ended."""
        return self._tests.take_late()

    def take_findings(self) -> list[Finding]:
        """Hand over the log's findings and stop a failed app, for a session that goes on."""
        taken: list[Finding] = []
        while self.log.findings:
            taken += self.log.take()
            if self._tests.broken_apps:
                with suppress(AppFailedError, DeviceLostError):
                    self.stop_broken_apps()
                    self.checkpoint()  # Until this reading, any end of the app would be excused.
        return taken

    def stop_broken_apps(self, *, but: Sequence[str] = ()) -> None:
        """An app that crashed or froze may live on behind a dialog, which stopping it clears."""
        for app in self._tests.broken_apps.difference(but):
            self._tests.broken_apps.remove(app)
            self._excuse_stop(app, None)
            self._stop_app(app)

    def expect_stop(self, app: str, line: int | None) -> None:
        """Another engine will stop the app at this line, with no chance for a reading first."""
        self._span = replace(self._span, stops_expected=True)
        for track in self._probes.tracks:
            self._missed.miss(track.probe.name, f"line {line} stops {app} before it can be read")

    def watch(self, app: str) -> None:
        if refusal := self._policy.refusal(app):
            self.log.add(Finding("note", "not_watched", refusal))
            return
        if self._state is State.IN_USE and app not in self.apps:
            self._is_new_process = False  # It may have been running all along.
        self.apps[:] = [*(other for other in self.apps if other != app), app]
        is_unread = self._state is State.UNTOUCHED and app not in self._probes.census.apps
        if self._state is State.BETWEEN_TESTS or is_unread:
            self._read_baseline()

    def notice(self, app: str) -> None:
        if app not in self.apps and self._policy.admits_by_sight(app):
            self.watch(app)

    def before_launch(self, app: str) -> None:
        self.watch(app)
        if self._span.left_app:
            self._poll()  # An exit that followed `back` is judged before that is forgotten.
        if app in self.apps:
            self._probes.prepare_launch(app)
            self._span = replace(self._span, launched=True, left_app=False)
            self._state, self._policy.only_app_has_run = State.IN_USE, True
            self._settling.restart()
            self._launched_at = clock.monotonic()

    def before_stop(self, app: str) -> None:
        self.watch(app)
        if app not in self.apps:
            return
        is_due = self._is_reading_due(_POLL_INTERVAL) or app not in self._probes.census.apps
        if self._state is State.UNTOUCHED:
            if is_due:
                self._read_baseline()
            self._is_new_process = True
        elif is_due:
            self._check(self._probes.tracks, self._settling.ends_at)
        pids = self._probes.census.pids
        if pids is None:
            self._excuse_stop(app, None)
        elif app in pids:
            self._tests.note_stop(app, pids[app], test_has_acted=self._state is State.IN_USE)
            self._excuse_stop(app, pids[app])

    def before_background(self) -> None:
        self._check_in_front(self._settling.pause_ends_at)

    def before_leave(self) -> None:
        # The app mostly stays in front, so the next reading still sees whatever comes late.
        self._check_in_front(0)

    def after_input(self, kind: InputKind, step: Step | None) -> None:
        taps = self._span.had_taps or kind == "tap"
        self._span = replace(self._span, had_input=True, had_taps=taps, left_app=kind == "leave")
        self._state, self._tests.current.step = State.IN_USE, step
        self._settling.restart()

    def confirmed(self) -> None:
        self._settling.confirm()

    def check_alive(self) -> None:
        if clock.monotonic() - max(self._settling.acted_at, self._probes.read_at) > _POLL_INTERVAL:
            self._poll()
            self._raise_if_failed()

    def checkpoint(self) -> None:
        self._check(self._probes.tracks, self._settling.pause_ends_at)

    def _is_reading_due(self, max_age: float) -> bool:
        taken_at = self._probes.census.taken_at
        is_old = taken_at < self._settling.ends_at or clock.monotonic() - taken_at > max_age
        return self._span.acted or is_old

    def _check_in_front(self, not_before: float) -> None:
        if self._span.acted and not self._span.left_app:
            self._check([t for t in self._probes.tracks if not t.probe.whole_test], not_before)

    def _check(self, tracks: Sequence[Track], not_before: float) -> None:
        with alarm_deferred():
            self._read_closing(tracks, not_before)
        self._raise_if_failed()

    def _raise_if_failed(self) -> None:
        if failures := self.log.health.failures:
            raise AppFailedError(headline(failures[0]))

    def _excuse_stop(self, app: str, pid: int | None) -> None:
        self._span = replace(self._span, stopped={**self._span.stopped, app: pid})

    def _read_baseline(self) -> None:
        """The test has done nothing yet, so what this finds is the doing of an earlier one."""
        same_apps = self._state is State.BETWEEN_TESTS and self._probes.census.apps == self.apps
        previous = self._tests.previous if same_apps else None
        for track, reading in self._read("before", self._probes.tracks):
            self._examiner.before(track, reading, self._span, previous)
        self._state, self._span, pids = State.UNTOUCHED, Span(), self._probes.census.pids
        self._is_new_process = pids is not None and not pids.keys() & self.apps
        if self._tests.broken_apps:
            self.stop_broken_apps()
            self._read_baseline()

    def _poll(self) -> None:
        has_acted = self._state is not State.BETWEEN_TESTS
        for track, reading in self._read("poll", self._probes.crash_tracks):
            self._examiner.poll(track, reading, self._span, test_has_acted=has_acted)
        self.stop_broken_apps(but=self.apps)

    def _read_closing(self, tracks: Sequence[Track], not_before: float) -> None:
        if not self.log.health.failures:
            self._probes.pause_until(not_before)
        for track, reading in self._read("closing", tracks):
            self._examiner.closing(track, reading, self._span, is_new_process=self._is_new_process)
        self._span = Span(left_app=self._span.left_app)

    def _read(self, phase: Phase, tracks: Sequence[Track]) -> list[tuple[Track, Reading]]:
        moment = Moment(phase, [*self.apps], Deadline(0), self._span.had_input, self._launched_at)
        readings = self._probes.read(tracks, moment, self._tests.apps_in_aftercare)
        if self._policy.only_app in (self._probes.census.pids or ()):
            self._policy.only_app_has_run = True
        return readings
