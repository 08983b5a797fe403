"""What a missed reading means: a test that is not checked, or a fault of the whole run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from pytest_mobsmoke.core.errors import DeviceLostError, ProbeSetupError
from pytest_mobsmoke.core.phrases import Phrase
from pytest_mobsmoke.core.records import Finding
from pytest_mobsmoke.health.attribution import Attribution
from pytest_mobsmoke.health.probe import Phase
from pytest_mobsmoke.health.reader import Track, explain


class MissedReadings:
    """Missed readings are noted with the current test; the grave ones are faults of the run."""

    def __init__(self, tests: Attribution) -> None:
        self._faults: list[str] = []  # Each fails the run.
        self._taken = 0
        self._tests = tests

    def miss(self, probe: str, reason: str, severity: Literal["warning", "note"] = "note") -> None:
        """Mark the current test as not checked."""
        message = Phrase(f"{probe}: ", reason) if probe else reason
        self._tests.current.log.miss(Finding(severity, "not_checked", message, probe))

    def fault(self, message: str) -> None:
        """Fail the run, once for each reason."""
        if message not in self._faults:
            self._faults.append(message)

    def take_faults(self) -> list[str]:
        """The faults since the last call."""
        faults, self._taken = self._faults[self._taken :], len(self._faults)
        return faults

    def forget_taken_faults(self) -> None:
        """Let the reasons that were handed over count again."""
        self._faults, self._taken = self._faults[self._taken :], 0

    def account_for(self, track: Track, error: Exception, phase: Phase) -> None:
        """Note a reading that failed."""
        self._note_error(track, error)
        name, reason = track.probe.name, track.last_miss
        if track.is_crash_probe:
            self.fault(f"the {name} crash probe could not be read: {reason}")
        if phase == "before":
            track.gap = reason
        if phase != "before" or track.is_crash_probe:
            was_readable = track.comparable and track.comparable.running
            self.miss(name, reason, "warning" if was_readable else "note")

    @contextmanager
    def guarding(self, track: Track) -> Iterator[None]:
        """Mark the current test as not checked if the probe's code in the block raises."""
        try:
            yield
        except Exception as error:
            self._note_error(track, error)
            self.miss(track.probe.name, track.last_miss)

    def _note_error(self, track: Track, error: Exception) -> None:
        if isinstance(error, DeviceLostError):
            raise error
        track.last_miss = explain(error)
        if isinstance(error, ProbeSetupError):
            self.fault(f"the {track.probe.name} probe: {track.last_miss}")

    def require_reached(self, tracks: Sequence[Track]) -> None:
        """Add a fault for each required probe that never gave a reading."""
        for track in tracks:
            with self.guarding(track):
                track.probe.check_coverage()
            if track.probe.need != "required" or track.reached:
                continue
            # An app that failed in every test was never there to be read, and has failed the run.
            said = [track.last_miss in fault for fault in self._faults]
            if not (any(said) if track.last_miss else self._tests.has_failure):
                reason = track.last_miss or "the app never ran"
                self.fault(f"the {track.probe.name} probe was never reached: {reason}")
