import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_mobsmoke.health.judge import INCIDENTS, baseline_for, judge_counters, judge_events
from pytest_mobsmoke.health.probe import Event, Reading, Span


def event(kind, pid=7, **more):
    return Event(kind, "it happened", app="shop", pid=pid, **more)


@pytest.mark.parametrize(
    ("death", "span", "severities"),
    [
        (event("died"), Span(), ["failure"]),
        (event("died"), Span(stopped={"shop": 7}), []),
        (event("died"), Span(stopped={"shop": None}), []),
        (event("died"), Span(stopped={"shop": 6}), ["failure"]),
        (event("died"), Span(stopped={"other": None}), ["failure"]),
        (event("died"), Span(left_app=True), ["note"]),
        (event("died", foreground=False), Span(), ["warning"]),
        (event("died", maybe_requested=True), Span(), ["failure"]),
        (event("died", maybe_requested=True), Span(between_tests=True), []),
        (event("crash"), Span(stopped={"shop": 7}, left_app=True), ["failure"]),
    ],
)
def test_what_excuses_the_end_of_a_process(death, span, severities):
    assert [each.severity for each in judge_events([death], span)] == severities


@given(st.lists(st.builds(event, st.sampled_from(INCIDENTS), st.integers(1, 3))))
def test_each_process_gives_one_failure_of_its_most_telling_kind(events):
    judged = judge_events(events, Span())
    assert sorted(each.pid for each in judged) == sorted({each.pid for each in events})
    for each in judged:
        kinds = [other.kind for other in events if other.pid == each.pid]
        assert each.kind == min(kinds, key=INCIDENTS.index)


@pytest.mark.parametrize(
    ("before", "rose"),
    [
        (Reading(counters={"lost": 2}, process="new"), []),
        (Reading(counters={"lost": 1}, process="new"), ["lost rose from 1 to 2"]),
        (Reading(process="new"), ["lost rose from 0 to 2"]),
        (
            Reading(counters={"lost": 5}, process="old"),
            ["lost rose from 0 to 2 since the app started"],
        ),
        (Reading(running=False), ["lost rose from 0 to 2 since the app started"]),
    ],
)
def test_counters_are_compared_within_a_process_and_a_new_one_with_zero(before, rose):
    after = Reading(counters={"lost": 2}, process="new")
    assert [each.message for each in judge_counters(baseline_for(before, after), after)] == rose
