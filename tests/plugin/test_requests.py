"""What a flow asks of a device. These counts carry over to real phones, where times do not."""

import json
from pathlib import Path

import pytest

LAB_SPEC = "android=1,ios=1"
FLOW = Path(__file__).parents[2] / "example_project" / "smoke" / "order_details.ad"
METER = """
import json, os, pytest
from pytest_mobsmoke.health import monitor
from pytest_mobsmoke.session import timeline, waiting
from pytest_mobsmoke.virtual.lab import Lab

# On a loaded machine a capture or a reading goes stale between steps, which rightly costs another.
timeline._FRESH = waiting._SUSPECT_AFTER = monitor._POLL_INTERVAL = 60

@pytest.fixture(autouse=True)
def meter(mob_device):
    lab = Lab.attach(os.environ)
    yield
    counts = lab.control(mob_device.id, "counts")
    with open("counts.json", "w") as file:
        json.dump(counts, file)
    lab.control(mob_device.id, "clear_logs")
"""


@pytest.mark.parametrize(
    ("platform", "health", "expected"),
    [
        ("android", "off", {"captures": 12, "rpc": 19, "shell": 1}),
        ("android", "on", {"captures": 12, "rpc": 19, "shell": 4}),
        ("ios", "off", {"captures": 13, "wda": 37}),
        ("ios", "on", {"captures": 15, "wda": 50}),
    ],
)
def test_the_twelve_step_flow_when_it_is_not_the_first(lab, project, platform, health, expected):
    project.flows(first=FLOW.read_text(), second=FLOW.read_text())
    project.write("conftest.py", METER)
    assert project.run(f"--mob-platform={platform}", f"--mob-health={health}").status == 0
    counts = json.loads((project.path / "counts.json").read_text())
    assert {kind: counts[kind] for kind in expected} == expected, counts
