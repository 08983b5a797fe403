"""Readings to findings, with no device, clock or state."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pytest_mobsmoke.core.records import Finding
from pytest_mobsmoke.core.text import one_line
from pytest_mobsmoke.health.probe import Event, Reading, Span

# The ways in which a process ends or hangs, the most telling first.
INCIDENTS = ("crash", "native_crash", "anr", "died")
_NAMES_SHOWN = 12


def judge_events(events: Sequence[Event], span: Span) -> list[Event]:
    """One event for each incident, with the severity that it has after what the test did."""
    judged = [verdict for event in events if (verdict := _judge_event(event, span))]
    return [event for event in judged if _best_account(event, judged) is event]


def _judge_event(event: Event, span: Span) -> Event | None:
    if event.kind != "died":
        return event
    if event.app in span.stopped and (
        event.pid is None or span.stopped[event.app] in (None, event.pid)
    ):
        return None
    if (span.between_tests or span.stops_expected) and event.maybe_requested:
        return None
    if span.left_app and event.could_leave:
        return replace(event, severity="note", message=f"{event.message}, after back or home")
    if not event.foreground:
        return replace(event, severity="warning")
    return event


def _best_account(event: Event, events: Sequence[Event]) -> Event:
    if event.kind not in INCIDENTS:
        return event
    same_process = [
        other
        for other in events
        if other.kind in INCIDENTS
        and other.app == event.app
        and (other.pid == event.pid or (other.pid is None and event.kind == "died"))
    ]
    return min(
        same_process,
        key=lambda other: (other.severity != "failure", INCIDENTS.index(other.kind)),
    )


def baseline_for(before: Reading, after: Reading) -> Reading | None:
    """The reading to compare with; None for a new process, which is compared with zero."""
    restarted = None not in (before.process, after.process) and before.process != after.process
    return None if restarted or not before.running else before


def judge_lost_counters(before: Reading | None, after: Reading) -> Iterator[Finding]:
    """A warning if one process has stopped giving a counter, which could then rise unseen."""
    if before and (gone := sorted(before.counters.keys() - after.counters.keys())):
        names = ", ".join(gone[:_NAMES_SHOWN]) + ", ..." * (len(gone) > _NAMES_SHOWN)
        yield Finding("warning", "counter", one_line(f"no longer served: {names}"))


def judge_counters(before: Reading | None, after: Reading) -> Iterator[Finding]:
    """A failure for each counter that rose. With no earlier reading, they count from zero."""
    for name, value in after.counters.items():
        earlier = before.counters.get(name, 0) if before else 0
        if value > earlier:
            since = "" if before else " since the app started"
            yield Finding("failure", "counter", f"{name} rose from {earlier} to {value}{since}")
