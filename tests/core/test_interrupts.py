import signal

import pytest

from pytest_mobsmoke.core.interrupts import interruption_deferred


@pytest.fixture(autouse=True)
def sigterm_interrupts():
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGTERM, before) is signal.default_int_handler


@pytest.mark.parametrize(("signals", "expected"), [(1, [0, "end"]), (2, [0])])
def test_the_first_signal_waits_for_the_block_and_the_second_does_not(signals, expected):
    done = []

    @interruption_deferred()
    def tidy():
        for number in range(signals):
            signal.raise_signal(signal.SIGTERM)
            done.append(number)
        done.append("end")

    with pytest.raises(KeyboardInterrupt):
        tidy()
    assert done == expected
