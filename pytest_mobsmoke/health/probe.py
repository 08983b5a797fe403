"""What a probe is, and what it is told and gives back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pytest_mobsmoke.core.deadline import Deadline
from pytest_mobsmoke.core.records import Finding, Severity

# before: a test starts. poll: a quick look while a step waits; crash probes only.
# closing: a test ends, or a step is about to stop the app or dismiss evidence.
Phase = Literal["before", "poll", "closing"]


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened since the probe's previous reading."""

    kind: str
    message: str  # One line.
    severity: Severity = "failure"
    app: str = ""
    pid: int | None = None  # A process's crash, freeze and exit count as one incident.
    trace: str = ""
    # Give every end of a main process as kind "died". The judge excuses those that a step caused.
    foreground: bool = True
    # It may have been stopped from outside, as users' fixtures do between tests.
    maybe_requested: bool = False
    could_leave: bool = True  # False where `back` never leads out of an app, as on iOS.
    retryable: bool = False  # The system is at fault and not the app, so a retry may pass.
    file: Path | None = None  # A crash report, to be kept with the test's artifacts.


@dataclass(frozen=True, slots=True)
class Reading:
    """What one probe saw at one moment."""

    events: Sequence[Event] = ()
    counters: Mapping[str, float] = field(default_factory=dict)  # None of them may rise.
    process: str | None = None  # When this changes, the counters are compared with zero.
    running: bool = True  # False: the app is not running, so there was nothing to read.
    pids: Mapping[str, int] = field(default_factory=dict)  # The running apps, from a crash probe.
    facts: Mapping[str, Any] = field(default_factory=dict)  # For the probe's own `compare`.
    # Until this `time.monotonic()`, a report may still come for a process that has ended.
    open_until: float = 0.0


@dataclass(frozen=True, slots=True)
class Moment:
    """The occasion of a reading."""

    phase: Phase
    apps: Sequence[str]  # The watched apps, the latest last. It may be empty.
    deadline: Deadline
    had_input: bool = False  # Since the probe's previous reading that was not a poll.
    launched_at: float | None = None  # `time.monotonic()` at the latest launch.


@dataclass(frozen=True, slots=True)
class Span:
    """What the test did between two readings."""

    had_input: bool = False
    had_taps: bool = False  # Taps and text, as opposed to scrolls and keys.
    launched: bool = False
    left_app: bool = False  # The latest input was `back` or `home`.
    between_tests: bool = False
    stops_expected: bool = False  # Another engine stopped the app, at a pid that we never saw.
    stopped: Mapping[str, int | None] = field(default_factory=dict)  # App to its pid, if known.

    @property
    def acted(self) -> bool:
        """Whether the app was launched or had input."""
        return self.had_input or self.launched


class ProbeUnreachableError(Exception):
    """There is no reading this time. The text says why."""


class Probe:
    """Subclass this, set `name` and write `read`."""

    name = "probe"
    # crash: every reading must succeed. required: one reading per device must. optional: none.
    need: Literal["crash", "required", "optional"] = "required"
    timeout = 5.0  # Seconds for one reading, before `--mob-timeout-scale`.
    # Above zero: a reading that fails is taken once more, and both may overrun by this long in all.
    overtime = 0.0
    whole_test = False  # True for a budget, which a reading in mid-test must not cut in two.

    def before_launch(self, app: str) -> None:
        """Set up whatever the app must find when it starts."""

    def read(self, moment: Moment) -> Reading:
        """Any exception makes this a missed reading; `ProbeSetupError` also fails the run."""
        raise NotImplementedError

    def compare(self, before: Reading | None, after: Reading, span: Span) -> Iterable[Finding]:
        """Findings beyond events and risen counters. `before` is None for a new process."""
        return ()

    def check_coverage(self) -> None:
        """Raise `ProbeSetupError` if a part of what it should check has never been read."""

    def close(self) -> None:
        """The device is being released. `ProbeSetupError` fails the run."""
