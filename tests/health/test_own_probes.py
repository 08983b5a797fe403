"""A user's probe under the real monitor. No slip in one may hide what it was about to report."""

import pytest

from pytest_mobsmoke import Event, Finding, Probe, Reading, Settings
from pytest_mobsmoke.health.findings_log import FindingsLog
from pytest_mobsmoke.health.monitor import Monitor

LOSS = Event("lost", "a write was lost")


def run_test(read, compare=lambda: ()):
    """The failures of one test and the faults of the run. `read` is told whether it has tapped."""

    class Own(Probe):
        def read(self, moment):
            return read(moment.had_input)

        def compare(self, before, after, span):
            return compare()

    monitor = Monitor([Own()], Settings(settle_ms=0), None)
    monitor.begin(log := FindingsLog("test"))
    monitor.watch("com.example.shop")
    monitor.after_input("tap", None)
    monitor.finish()
    return [failure.kind for failure in log.health.failures], monitor.take_faults()


def test_events_from_a_generator_are_not_used_up_by_checking_them():
    assert run_test(lambda tapped: Reading(iter([LOSS] * tapped))) == (["lost"], [])


def test_a_counter_rises_in_a_dict_that_the_probe_keeps_and_changes():
    counts = {}

    def read(tapped):
        counts["lost"] = int(tapped)
        return Reading(counters=counts)

    assert run_test(read) == (["counter"], [])


def test_a_counter_that_vanishes_is_a_warning():
    class Own(Probe):
        def read(self, moment):
            return Reading(counters={} if moment.had_input else {"lost": 0})

    monitor = Monitor([Own()], Settings(settle_ms=0), None)
    monitor.begin(log := FindingsLog("test"))
    monitor.watch("com.example.shop")
    monitor.after_input("tap", None)
    monitor.finish()
    found = [(each.severity, each.message) for each in log.health.findings]
    assert found == [("warning", "no longer served: lost")]


def test_a_comparison_that_raises_hides_neither_a_risen_counter_nor_its_own_findings():
    def compare():
        yield Finding("failure", "budget", "over budget")
        raise KeyError("facts")

    failures, _ = run_test(lambda tapped: Reading(counters={"lost": int(tapped)}), compare)
    assert failures == ["counter", "budget"]


@pytest.mark.parametrize(
    ("reading", "compared", "said"),
    [
        (Reading(LOSS), [], "events is Event, not a list"),
        (Reading(counters=[("lost", 1)]), [], "counters is list, not a dict"),
        (Reading(), [Finding("error", "lost", "x")], "'error' is not failure, warning or note"),
        (Reading(), [LOSS], "is not a Finding"),
        (Reading(), Finding("failure", "lost", "x"), "compare() gave Finding, not a list"),
    ],
)
def test_a_malformed_report_of_a_failure_fails_the_run(reading, compared, said):
    _, [fault] = run_test(lambda tapped: reading if tapped else Reading(), lambda: compared)
    assert said in fault


def test_a_comparison_that_returns_nothing_has_found_nothing():
    assert run_test(lambda tapped: Reading(), lambda: None) == ([], [])
