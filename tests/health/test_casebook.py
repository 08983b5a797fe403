import pytest

from pytest_mobsmoke.health import casebook
from pytest_mobsmoke.health.chart import Chart
from pytest_mobsmoke.health.probe import Event

APP = "com.example.shop"
DEATH = [Event("died", "exited", app=APP, pid=4000)]


@pytest.mark.parametrize("first_end", ["stopped", "died"])
@pytest.mark.parametrize(("seconds_later", "status"), [(5, "ok"), (900, "failed")])
def test_a_pid_comes_round_again_in_a_long_run(monkeypatch, first_end, seconds_later, status):
    cases, now = casebook.Casebook(), casebook.time.monotonic()
    cases.open(casebook.Case(Chart("first"), [APP]))
    if first_end == "stopped":
        cases.note_stop(APP, 4000)
    else:
        cases.add_events("android", DEATH, test_has_acted=True)
    with monkeypatch.context() as patch:
        patch.setattr(casebook.time, "monotonic", lambda: now + seconds_later)
        cases.open(casebook.Case(Chart("second"), [APP]))
    cases.add_events("android", DEATH, test_has_acted=True)
    assert cases.current.chart.health.status == status
