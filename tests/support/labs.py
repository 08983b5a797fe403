"""Virtual labs for tests. Import the fixtures into a test module or a conftest file."""

import os
import time
from contextlib import contextmanager
from unittest import mock

import pytest

from pytest_mobsmoke.virtual.lab import Lab

ANDROID = "virtual-android-1"
SHOP = "com.example.shop"


@contextmanager
def running_lab(spec="android=1"):
    """A lab with its environment applied to this process."""
    with Lab.start(spec) as lab, mock.patch.dict(os.environ, lab.env):
        yield lab
        assert lab.control(None, "errors") == []


@pytest.fixture
def start_lab(monkeypatch):
    """`start_lab(spec)` gives a new lab, with its environment applied until the test ends."""
    labs = []

    def start(spec="android=1"):
        labs.append(Lab.start(spec))
        for name, value in labs[-1].env.items():
            monkeypatch.setenv(name, value)
        return labs[-1]

    yield start
    for lab in labs:
        lab.stop()


_shared = {}


@pytest.fixture
def lab(request, monkeypatch):
    """Freshly reset devices, with the lab's environment applied.

    The lab's process is shared between tests. It has one Android emulator, unless the test's
    module sets `LAB_SPEC`.
    """
    spec = getattr(request.module, "LAB_SPEC", "android=1")
    if spec not in _shared:
        _shared[spec] = Lab.start(spec)
        request.config.add_cleanup(lambda: _shared.pop(spec).stop())
    shared = _shared[spec]
    shared.control(None, "silence_adb", silent=False)
    shared.control(None, "adb_fault")
    for device in shared.devices:
        shared.control(device["id"], "reset")
    for name, value in shared.env.items():
        monkeypatch.setenv(name, value)
    known = len(shared.control(None, "errors"))
    yield shared
    assert shared.control(None, "errors")[known:] == []


def taps(lab, device=ANDROID):
    """The label of what each tap hit, in order; "" for a tap that hit nothing."""
    return [each["hit"] for each in lab.control(device, "inputs") if each["kind"] == "tap"]


def eventually(condition, seconds=30):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.02)
    return value
