"""Mishaps at the moments that few seeds hit."""

import signal
import sys

import pytest

from tests.soak.ordeal import LAB_SPEC  # noqa: F401
from tests.soak.plans import Plan

OPENING_SESSION = "^wda POST /session "


def sending(number):
    return {"number": int(number), "group": True, "hold": 0.2}


@pytest.mark.parametrize("step", ["norebind", "uimode night yes", "uimode night no"])
def test_an_interrupt_during_a_change_or_its_undoing_leaves_nothing(endure, step):
    ordeal = endure(Plan("signal", sending(signal.SIGTERM), step))
    assert ordeal.outcome.status == pytest.ExitCode.INTERRUPTED


@pytest.mark.skipif(sys.platform != "linux", reason="limits the size of another process's files")
@pytest.mark.parametrize("step", ["getprop", "rpc click"])
def test_the_disk_fills_before_any_artifact_or_with_things_to_undo(endure, step):
    ordeal = endure(Plan("full_disk", {"bytes": 1}, step))
    assert ordeal.outcome.status == pytest.ExitCode.TESTS_FAILED
    assert "FAILED to write" in ordeal.outcome.output


@pytest.mark.parametrize(
    ("mishap", "details"),
    [("drop", {"after_effect": True}), ("signal", sending(signal.SIGKILL))],
    ids=["lost reply", "killed"],
)
def test_a_session_whose_id_never_reached_us_does_not_block_the_device(endure, mishap, details):
    assert endure(Plan(mishap, details, OPENING_SESSION, "ios")).struck
